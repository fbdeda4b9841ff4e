package io.asyncio.examples;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true: its Java is quoted from files that the build compiles, and its links lead somewhere. */
final class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA_BLOCK =
            Pattern.compile("(?:<!-- from: (\\S+) -->\\s*)?```java\\R(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:|#)([^)#\\s]+)");

    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                    Stream.of(ROOT.resolve("README.md")),
                    docs.filter(page -> page.toString().endsWith(".md")))
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaBlockIsAnExcerptOfItsSource(Path page) throws IOException {
        for (Matcher block = JAVA_BLOCK.matcher(Files.readString(page)); block.find(); ) {
            assertNotNull(block.group(1), "No <!-- from: FILE --> line before:\n" + block.group(2));
            String source = Files.readString(ROOT.resolve(block.group(1)));
            assertTrue(
                    unindented(source).contains(unindented(block.group(2))),
                    block.group(1) + " no longer has:\n" + block.group(2));
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFile(Path page) throws IOException {
        for (Matcher link = LINK.matcher(Files.readString(page)); link.find(); ) {
            assertTrue(Files.exists(page.resolveSibling(link.group(1))), link.group(1) + " does not exist");
        }
    }

    private static String unindented(String code) {
        return code.lines().map(String::strip).filter(line -> !line.isEmpty()).collect(joining("\n"));
    }
}
