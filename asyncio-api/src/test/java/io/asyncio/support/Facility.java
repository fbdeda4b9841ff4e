package io.asyncio.support;

import io.asyncio.internal.os.Platform;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** What not every system has. A test names it with {@link Needs}, or calls {@link #assume} in the case that needs it. */
public enum Facility {
    /** {@code /bin/sh} and the standard tools, signals, permissions, real pipes, and the usual words for errors. */
    POSIX,

    /** Addresses such as 127.0.0.2. */
    LOOPBACK_ALIASES,

    /**
     * Linux's own ways: {@code /proc}, a JVM whose encoding follows the locale, which connects are ignored and which refused,
     * and a reset that leaves earlier bytes readable.
     */
    LINUX;

    boolean isPresent() {
        return switch (this) {
            case POSIX -> !Platform.IS_WINDOWS && Files.isExecutable(Path.of("/bin/sh"));
            case LOOPBACK_ALIASES -> hasLoopbackAliases();
            case LINUX -> Platform.IS_LINUX;
        };
    }

    String absence() {
        return "This system lacks the facility " + this;
    }

    /** Skips the rest of the test where this is missing. */
    public void assume() {
        Assumptions.assumeTrue(isPresent(), this::absence);
    }

    private static boolean hasLoopbackAliases() {
        try {
            new ServerSocket(0, 1, InetAddress.getByName("127.0.0.2")).close();
            return true;
        } catch (IOException missing) {
            return false;
        }
    }
}
