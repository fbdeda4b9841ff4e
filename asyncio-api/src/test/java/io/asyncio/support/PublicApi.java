package io.asyncio.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Compares what a module exports with its checked-in list, so that no change to the API goes unseen. */
public final class PublicApi {
    private static final Path CLASSES = Path.of("target/classes");
    private static final Path LIST = Path.of("public-api.txt");

    private PublicApi() {}

    /** For the module whose tests are running. */
    public static void assertMatchesList() throws IOException {
        List<String> actual = describe();
        if (Boolean.getBoolean("api.update")) {
            Files.write(LIST, actual);
        }
        assertEquals(
                List.of(),
                actual.stream().filter(line -> line.contains(".internal.")).toList(),
                "internal types in public signatures");
        List<String> listed = Files.readAllLines(LIST);
        if (!listed.equals(actual)) {
            fail("The public API has changed. If that is meant, run the tests with -Dapi.update and commit " + LIST
                    + ".\nGone: " + without(listed, actual) + "\nNew: " + without(actual, listed));
        }
    }

    private static List<String> without(List<String> lines, List<String> others) {
        List<String> rest = new ArrayList<>(lines);
        others.forEach(rest::remove);
        return rest;
    }

    private static List<String> describe() throws IOException {
        ModuleDescriptor module;
        try (InputStream bytes = Files.newInputStream(CLASSES.resolve("module-info.class"))) {
            module = ModuleDescriptor.read(bytes);
        }
        List<String> lines = new ArrayList<>();
        for (var export : module.exports().stream()
                .filter(each -> !each.isQualified())
                .sorted()
                .toList()) {
            try (Stream<Path> files = Files.list(CLASSES.resolve(export.source().replace('.', '/')))) {
                files.map(file -> export.source() + "."
                                + file.getFileName().toString().replace(".class", ""))
                        .filter(PublicApi::isVisible)
                        .sorted()
                        .forEach(name -> lines.addAll(describe(name)));
            }
        }
        return lines;
    }

    private static boolean isVisible(String name) {
        try {
            Class<?> type = Class.forName(name, false, PublicApi.class.getClassLoader());
            return Modifier.isPublic(type.getModifiers())
                    && (type.getEnclosingClass() == null
                            || isVisible(type.getEnclosingClass().getName()));
        } catch (ClassNotFoundException folder) {
            return false;
        }
    }

    /** The type's heading, then its members in order of their text, since compilers differ in theirs. */
    private static List<String> describe(String name) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        String file = CLASSES.resolve(name.replace('.', '/') + ".class").toString();
        assertEquals(
                0, ToolProvider.findFirst("javap").orElseThrow().run(out, out, "-protected", file), text::toString);
        List<String> lines = text.toString()
                .replace('/', '.')
                .replace("java.lang.", "")
                .lines()
                .toList();
        return Stream.of(
                        lines.stream().filter(line -> line.endsWith("{")),
                        lines.stream().filter(line -> line.startsWith(" ")).sorted(),
                        Stream.of("}"))
                .flatMap(part -> part)
                .toList();
    }
}
