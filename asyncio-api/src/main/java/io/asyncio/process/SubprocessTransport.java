package io.asyncio.process;

import io.asyncio.Future;
import io.asyncio.net.Transport;
import org.jspecify.annotations.Nullable;

/** A child process and its pipes. */
public interface SubprocessTransport {
    /** The child's process id. */
    long pid();

    /** Null while it runs. For a child that a signal ended it is 128 plus the signal's number, as in a shell. */
    @Nullable
    Integer returnCode();

    /** The transport for the child's descriptor 0, 1 or 2, or null if that is not a pipe. */
    @Nullable
    Transport pipeTransport(int fd);

    /**
     * Sends SIGTERM. The pipes stay open, so what the child writes as it ends is delivered. It does nothing to a child
     * that has exited, which can happen at any moment.
     */
    void terminate();

    /** As {@link #terminate}, with SIGKILL. */
    void kill();

    /**
     * As {@link #terminate}, with a signal such as {@code "SIGHUP"}. The JVM cannot send it, so the shell's
     * {@code kill} does; the future is done when it has.
     *
     * @throws UnsupportedOperationException on Windows
     */
    Future<@Nullable Void> sendSignal(String signal);

    /** Kills the child if it still runs, and ends the pipes, dropping what they hold. Closing again does nothing. */
    void close();

    /** Whether it was closed, or has ended. */
    boolean isClosing();
}
