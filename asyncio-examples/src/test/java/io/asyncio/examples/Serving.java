package io.asyncio.examples;

import io.asyncio.support.ChildJvm;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** A demo server in a JVM of its own, once it has announced its port. */
public record Serving(ChildJvm jvm, int port) implements AutoCloseable {
    private static final Pattern ANNOUNCEMENT = Pattern.compile("Serving on \\S+:(\\d+)");

    public static Serving start(List<String> jvmFlags, Class<?> main, String... arguments) throws IOException {
        ChildJvm jvm = ChildJvm.start(jvmFlags, main, arguments);
        try {
            jvm.awaitOutput("Serving on");
            String port = ANNOUNCEMENT
                    .matcher(jvm.output())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1);
            return new Serving(jvm, Integer.parseInt(port));
        } catch (RuntimeException | Error failure) {
            jvm.close();
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        jvm.close();
    }
}
