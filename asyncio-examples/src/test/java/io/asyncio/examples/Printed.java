package io.asyncio.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Action;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** Captures what a demo prints. */
public final class Printed {
    private Printed() {}

    public static String by(Action demo) throws Exception {
        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            demo.run();
        } finally {
            System.setOut(original);
        }
        return printed.toString(UTF_8).replace(System.lineSeparator(), "\n");
    }
}
