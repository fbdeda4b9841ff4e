package io.asyncio.internal.pipe;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.os.OsSignals;
import io.asyncio.internal.os.Platform;
import io.asyncio.internal.os.Pools;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Sends the signals that the JVM cannot. It uses the shell's built-in command, which even a small image has. */
public final class KillCommand {
    private static final String OTHER_WAY = "end it with terminate() or kill()";

    /** Signals keep their order, and a signal to each of many children starts no crowd of threads and shells. */
    private static final Executor SENDER = Pools.oneAtATime("asyncio-subprocess-signal");

    private KillCommand() {}

    public static Future<@Nullable Void> send(EventLoop loop, Process child, String signal) {
        if (Platform.IS_WINDOWS) {
            throw new UnsupportedOperationException("Cannot send " + signal + " to process " + child.pid()
                    + ": Windows cannot signal a process; " + OTHER_WAY);
        }
        ProcessBuilder kill = new ProcessBuilder(
                        Shell.commandFor("kill -" + OsSignals.numberOf(signal) + " " + child.pid()))
                .redirectErrorStream(true);
        Callable<@Nullable Void> sending = () -> {
            // Once the child is gone, its id may become another process's.
            if (child.isAlive()) {
                run(kill, child, signal);
            }
            return null;
        };
        return loop.<@Nullable Void>runInExecutor(SENDER, sending);
    }

    private static void run(ProcessBuilder kill, Process child, String signal)
            throws IOException, InterruptedException {
        Shell.checkIsThere("send " + signal + " to process " + child.pid(), OTHER_WAY);
        Process killing = kill.start();
        try (InputStream output = killing.getInputStream()) {
            String complaint = new String(output.readAllBytes(), Charset.defaultCharset()).strip();
            if (killing.waitFor() != 0 && child.toHandle().isAlive()) {
                throw new IOException("Could not send " + signal + " to process " + child.pid() + ": " + complaint);
            }
        }
    }
}
