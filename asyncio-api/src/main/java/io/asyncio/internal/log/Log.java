package io.asyncio.internal.log;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The library's log. A failure of logging never reaches the caller. May be used from any thread. */
public final class Log {
    private static final Logger LOGGER = System.getLogger("io.asyncio");

    private static volatile boolean exiting;

    private static final AtomicReference<@Nullable Throwable> MISSED = new AtomicReference<>();

    private Log() {}

    /** There was no memory to tell of {@code failure}. */
    public static void missed(Throwable failure) {
        MISSED.set(failure);
    }

    /** Tells of the last failure that was {@linkplain #missed}. */
    public static void catchUp() {
        Throwable last = MISSED.get();
        if (last != null) {
            MISSED.set(null);
            error("For lack of memory, failures went unreported. This was the last", last);
        }
    }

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

    /** The JVM has begun to exit, and logging's own shutdown hook is closing its handlers. */
    public static void exitBegan() {
        exiting = true;
    }

    private static void log(Level level, String message, @Nullable Throwable cause) {
        boolean print = exiting;
        try {
            if (cause != null) {
                Failures.leadWithUser(cause);
            }
            // Another framework may still be writing its file. The JDK's would at best print this a second time.
            if (!print || !"java.logging".equals(LOGGER.getClass().getModule().getName())) {
                LOGGER.log(level, message, cause);
            }
        } catch (Throwable broken) {
            print = true;
        }
        if (print) {
            try {
                System.err.println("io.asyncio " + level + ": " + message);
                printTrace(cause);
            } catch (OutOfMemoryError shortage) {
                missed(cause != null ? cause : shortage);
            }
        }
    }

    private static void printTrace(@Nullable Throwable cause) {
        try {
            if (cause != null) {
                cause.printStackTrace(System.err);
            }
        } catch (RuntimeException brokenMessage) {
            System.err.println("An exception that cannot describe itself, as it throws " + brokenMessage.getClass());
        }
    }
}
