package io.asyncio.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Holds a kind of loop to the traces that CPython gave. src/test/conformance/README.md describes the scenarios. */
public final class Conformance {
    private static final Gson GSON = new Gson();
    private static final int MISMATCHES_SHOWN = 10;

    private Conformance() {}

    /** Runs the sample, or the file that {@code -Dconformance.file} names, each scenario on a loop of its own. */
    public static void check(Callable<LoopUnderTest> loops) throws Exception {
        String file = System.getProperty("conformance.file");
        try (BufferedReader lines = file == null ? sample() : Files.newBufferedReader(fromRepositoryRoot(file))) {
            System.out.println(check(lines, loops) + " scenarios gave CPython's trace");
        }
    }

    private static BufferedReader sample() {
        return new BufferedReader(
                new InputStreamReader(Conformance.class.getResourceAsStream("scenarios.jsonl"), UTF_8));
    }

    /** Maven runs tests in their module's folder. */
    private static Path fromRepositoryRoot(String file) {
        return Path.of("").toAbsolutePath().getParent().resolve(file);
    }

    /** Returns how many scenarios there were. */
    static int check(BufferedReader lines, Callable<LoopUnderTest> loops) throws Exception {
        int count = 0;
        List<String> mismatches = new ArrayList<>();
        for (String line; (line = lines.readLine()) != null; count++) {
            Scenario scenario = GSON.fromJson(line, Scenario.class);
            Interpreter.Trace trace = traceOf(scenario, loops);
            int compared = trace.whole() ? Integer.MAX_VALUE : trace.lines().size();
            if (!trace.lines().equals(scenario.trace().stream().limit(compared).toList())) {
                mismatches.add(firstDifference(scenario, trace.lines()));
            }
        }
        if (count == 0) {
            throw new AssertionError("There are no scenarios to run");
        }
        if (!mismatches.isEmpty()) {
            throw new AssertionError(mismatches.size() + " of " + count + " scenarios differ from CPython:\n"
                    + String.join("\n", mismatches.subList(0, Math.min(mismatches.size(), MISMATCHES_SHOWN))));
        }
        return count;
    }

    private static Interpreter.Trace traceOf(Scenario scenario, Callable<LoopUnderTest> loops) {
        try (LoopUnderTest host = loops.call()) {
            return Interpreter.traceOf(Step.listOf(scenario.program()), host);
        } catch (Exception failure) {
            throw new AssertionError(scenario.name() + " could not be run: " + failure, failure);
        }
    }

    private static String firstDifference(Scenario scenario, List<String> trace) {
        int index = 0;
        while (lineAt(scenario.trace(), index).equals(lineAt(trace, index))) {
            index++;
        }
        return "%s, line %d: CPython has %s, we have %s"
                .formatted(scenario.name(), index + 1, lineAt(scenario.trace(), index), lineAt(trace, index));
    }

    private static String lineAt(List<String> trace, int index) {
        return index < trace.size() ? "<" + trace.get(index) + ">" : "no more";
    }
}
