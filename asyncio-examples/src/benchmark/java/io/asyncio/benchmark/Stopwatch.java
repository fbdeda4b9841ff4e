package io.asyncio.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Runner;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Times programs in this process when asked, so that several processes can take turns. It prints the programs' names,
 * then answers each line {@code SECONDS NAME} with nanoseconds an operation. {@code stopwatch.py} is its twin.
 */
final class Stopwatch {
    private static final long SHORTEST_BATCH_NANOS = 10_000_000;
    private static final int LARGEST_BATCH = 1 << 26;

    interface Program {
        /** Does so many operations, and counts each one that had the right outcome. */
        void run(int operations, Tally tally) throws Exception;
    }

    static final class Tally {
        private int count;

        void count() {
            count++;
        }

        void countIf(boolean right) {
            if (right) {
                count++;
            }
        }
    }

    private final Map<String, Program> programs = new LinkedHashMap<>();
    private final Map<String, Integer> batches = new LinkedHashMap<>();

    /** The program is always asked for a multiple of {@code unit} operations. */
    void add(String name, int unit, Program program) {
        programs.put(name, program);
        batches.put(name, unit);
    }

    /** As {@link #add(String, int, Program)}, for a program that runs as a task of {@code runner}. */
    void add(String name, int unit, Runner runner, Program program) {
        add(name, unit, (n, tally) -> runner.run(() -> program.run(n, tally)));
    }

    void serve() throws Exception {
        System.out.println(String.join("\t", programs.keySet()));
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            String[] words = request.split(" ", 2);
            System.out.println(time(words[1], Double.parseDouble(words[0])));
        }
    }

    private double time(String name, double seconds) throws Exception {
        long operations = 0;
        long nanos = 0;
        while (nanos < seconds * 1e9) {
            int batch = batches.get(name);
            Tally tally = new Tally();
            long start = System.nanoTime();
            programs.get(name).run(batch, tally);
            long took = System.nanoTime() - start;
            if (tally.count != batch) {
                throw new IllegalStateException(name + ": " + tally.count + " of " + batch + " operations were right");
            }
            // Long batches hide the cost of entering the loop.
            if (took < SHORTEST_BATCH_NANOS && batch < LARGEST_BATCH) {
                batches.put(name, 2 * batch);
            }
            operations += batch;
            nanos += took;
        }
        return (double) nanos / operations;
    }
}
