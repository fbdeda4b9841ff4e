package io.asyncio.internal.pipe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.asyncio.internal.os.Platform;
import java.io.File;
import java.io.IOException;
import java.util.List;

/** The system's shell: {@code /bin/sh}, or on Windows the one that {@code ComSpec} names. */
public final class Shell {
    static final String PROGRAM = Platform.IS_WINDOWS ? ofWindows() : "/bin/sh";

    private Shell() {}

    /** Never a bare name, which Windows would look for in the working directory first. */
    private static String ofWindows() {
        String named = System.getenv("ComSpec");
        return named != null && new File(named).isAbsolute()
                ? named
                : requireNonNullElse(System.getenv("SystemRoot"), "C:\\Windows") + "\\System32\\cmd.exe";
    }

    /** The command that runs {@code script}. */
    public static List<String> commandFor(String script) {
        requireNonNull(script, "script");
        if (!Platform.IS_WINDOWS) {
            return List.of(PROGRAM, "-c", script);
        }
        if (script.lines().count() > 1) {
            throw new IllegalArgumentException("The script has several lines, and " + PROGRAM
                    + " would run only the first; join them with &&, or put them in a .cmd file");
        }
        // The JDK leaves a quoted argument as it is, and /s has the shell take off just these quotes.
        return List.of(PROGRAM, "/s", "/c", '"' + script + '"');
    }

    /** Blocks. A minimal container has no shell. */
    static void checkIsThere(String purpose, String otherWay) throws IOException {
        if (!new File(PROGRAM).exists()) {
            throw new IOException("Cannot " + purpose + ": this system has no shell at " + PROGRAM + "; " + otherWay);
        }
    }
}
