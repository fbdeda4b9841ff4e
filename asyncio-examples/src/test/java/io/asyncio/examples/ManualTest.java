package io.asyncio.examples;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true: its Java is quoted from compiled files, its commands paste, and its links lead somewhere. */
final class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA_BLOCK =
            Pattern.compile("(?:<!-- from: (\\S+) -->\\s*)?```java\\R(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)\\s]+))?\\)");
    private static final Pattern TEST_CODE = Pattern.compile("\\bassert[A-Z]|@SuppressWarnings");
    private static final Pattern SHELL_BLOCK = Pattern.compile("```sh\\R(.*?)```", Pattern.DOTALL);

    /** A comment, a chain, a background job, a continued line, or a bare -D that PowerShell would split at its dot. */
    private static final Pattern UNPORTABLE = Pattern.compile("(?m)[#&]|\\\\$|\\s-D\\S*\\.");

    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                    Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")),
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
    void onlyTheExampleOfATestLooksLikeOne(Path page) throws IOException {
        for (Matcher block = JAVA_BLOCK.matcher(Files.readString(page)); block.find(); ) {
            String code = block.group(2);
            assertTrue(code.contains("@AsyncTest") || !TEST_CODE.matcher(code).find(), "Not a user's code:\n" + code);
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyCommandPastesIntoZshAndPowerShell(Path page) throws IOException {
        for (Matcher block = SHELL_BLOCK.matcher(Files.readString(page)); block.find(); ) {
            assertFalse(UNPORTABLE.matcher(block.group(1)).find(), block.group(1));
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFileAndItsHeading(Path page) throws IOException {
        for (Matcher link = LINK.matcher(Files.readString(page)); link.find(); ) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertTrue(Files.exists(target), link.group(1) + " does not exist");
            String anchor = link.group(2);
            assertTrue(anchor == null || anchors(target).contains(anchor), target + " has no heading #" + anchor);
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    private static String unindented(String code) {
        return code.lines().map(String::strip).filter(line -> !line.isEmpty()).collect(joining("\n"));
    }
}
