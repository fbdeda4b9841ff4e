package io.asyncio.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the page of I/O rules and the tests' tags in step. */
final class IoRulesTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern ROW = Pattern.compile("(?m)^\\| ([A-Z]\\d+) \\| [^ |]");
    private static final Pattern TAG = Pattern.compile("(?m)^\\s*@Tag\\(\"([A-Z]\\d+)\"\\)");

    @Test
    void everyRuleHasATaggedTestOrAReasonAndEveryTagIsARule() throws IOException {
        String[] page = Files.readString(ROOT.resolve("asyncio-api/src/test/io-rules.md"))
                .split("## Rules with no tagged test", -1);
        Set<String> covered = ids(ROW, page[1]);
        for (String module : List.of("asyncio-api", "asyncio-netty", "asyncio-examples")) {
            try (Stream<Path> files = Files.walk(ROOT.resolve(module).resolve("src/test/java"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    covered.addAll(ids(TAG, Files.readString(file)));
                }
            }
        }
        Set<String> rules = ids(ROW, page[0]);
        assertEquals(List.of(), missing(rules, covered), "Rules with neither a tagged test nor a reason");
        assertEquals(List.of(), missing(covered, rules), "Tags or reasons that belong to no rule");
    }

    private static Set<String> ids(Pattern pattern, String text) {
        return new TreeSet<>(
                pattern.matcher(text).results().map(found -> found.group(1)).toList());
    }

    private static List<String> missing(Set<String> wanted, Set<String> present) {
        return wanted.stream().filter(id -> !present.contains(id)).toList();
    }
}
