package io.asyncio.internal.runtime;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.jspecify.annotations.Nullable;

/** The library's log. A failure of logging never reaches the caller. May be used from any thread. */
public final class Log {
    private static final Logger LOGGER = System.getLogger("io.asyncio");

    private Log() {}

    public static void info(String message) {
        log(Level.INFO, message, null);
    }

    public static void warn(String message, @Nullable Throwable cause) {
        log(Level.WARNING, message, cause);
    }

    public static void error(String message, @Nullable Throwable cause) {
        log(Level.ERROR, message, cause);
    }

    /** Loads the time-zone file now: the JDK's formatter needs it, and cannot open it once descriptors run out. */
    public static void prepare() {
        LOGGER.log(Level.TRACE, String.format("Logging is ready at %tc", ZonedDateTime.now(ZoneId.systemDefault())));
    }

    private static void log(Level level, String message, @Nullable Throwable cause) {
        try {
            LOGGER.log(level, message, cause);
        } catch (Throwable broken) {
            System.err.println("io.asyncio " + level + ": " + message + (cause == null ? "" : ": " + cause));
        }
    }
}
