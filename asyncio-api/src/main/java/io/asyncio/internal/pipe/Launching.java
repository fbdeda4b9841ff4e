package io.asyncio.internal.pipe;

import io.asyncio.internal.os.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Keeps a {@link ProcessBuilder} from starting, in silence, something other than what it was asked for. */
public final class Launching {
    /** What the JDK encodes a command and its environment in. Windows takes them as they are. */
    private static final Charset ENCODING = Runtime.version().feature() == 17
            ? Charset.defaultCharset()
            : Charset.forName(System.getProperty("sun.jnu.encoding"));

    private Launching() {}

    /** The JDK would put a '?' for a character that it cannot encode, and to a shell that is a wildcard. */
    public static void checkEncodable(String subject, String text) {
        CharsetEncoder encoder = ENCODING.newEncoder();
        if (!Platform.IS_WINDOWS && !encoder.canEncode(text)) {
            int character = text.codePoints()
                    .filter(point -> !encoder.canEncode(Character.toString(point)))
                    .findFirst()
                    .orElseThrow();
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "%s has the character U+%04X, which %s cannot encode, so the child would get a '?'."
                            + " Leave it out, or start the JVM in a locale that has it, such as LC_ALL=C.UTF-8",
                    subject,
                    character,
                    ENCODING));
        }
    }

    /** Looks the program up on the child's PATH, where the JDK would use this program's. Blocks. */
    static void findProgram(ProcessBuilder builder) throws IOException {
        List<String> command = new ArrayList<>(builder.command());
        String program = command.get(0);
        if (program.equals(Shell.PROGRAM)) {
            Shell.checkIsThere("run a script", "start the program itself, with createSubprocessExec");
        }
        String path = builder.environment().get("PATH");
        if (Platform.IS_WINDOWS || program.contains("/") || path == null || path.equals(System.getenv("PATH"))) {
            return;
        }
        for (String entry : path.split(":", -1)) {
            File directory = entry.startsWith("/") ? new File(entry) : new File(builder.directory(), "./" + entry);
            File candidate = new File(directory, program);
            if (candidate.isFile() && candidate.canExecute()) {
                command.set(0, candidate.getAbsolutePath());
                builder.command(command);
                return;
            }
        }
        throw new IOException("Cannot run program \"" + program + "\": it is not on the child's PATH, " + path);
    }
}
