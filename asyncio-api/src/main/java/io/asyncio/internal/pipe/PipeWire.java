package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Protocol;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A wire in one direction. Fields belong to the loop unless they say otherwise. */
public abstract class PipeWire implements Wire {
    /** The end from which input comes. */
    interface Reading extends Wire {
        /** Takes in what waits in the pipe, if that is wanted and can be done without waiting. */
        default void catchUp() {}

        @Override
        default long inFlight() {
            return 0;
        }

        @Override
        default boolean canWrite() {
            return false;
        }

        @Override
        default boolean canShutdownOutput() {
            return false;
        }

        @Override
        default void send(Outbox outbox) {
            throw new IllegalStateException(this + " takes no output");
        }

        @Override
        default void send(ByteBuffer data) {
            throw new IllegalStateException(this + " takes no output");
        }
    }

    /** The end that takes output. */
    interface Writing extends Wire {
        /** The child has exited. A pipe does not tell an idle writer that nobody reads it, so this stands for that. */
        void readerIsGone();

        @Override
        default boolean canRead() {
            return false;
        }

        @Override
        default boolean canShutdownOutput() {
            return true;
        }

        @Override
        default void setReading(boolean reading) {
            // There is no input.
        }
    }

    /** What a pipe holds on Linux, and so the most that one system call moves. */
    static final int CAPACITY = 64 * 1024;

    final Scheduler scheduler;

    @SuppressWarnings("NullAway.Init") // Set by attach, before any use.
    WireEvents events;

    /** Also read by other threads. */
    volatile boolean released;

    private final String name;

    PipeWire(Scheduler scheduler, String name) {
        this.scheduler = scheduler;
        this.name = name;
    }

    /** Lets go of the pipe. Any thread may call it for a wire that never got a transport. */
    abstract void release();

    /** On the loop's thread: calls {@code connectionMade}. */
    public final StreamTransport open(Protocol protocol) {
        StreamTransport opened = new StreamTransport(scheduler, this, TransportSettings.PIPE);
        opened.open(protocol);
        opened.startReading();
        return opened;
    }

    /** From any thread: runs {@code news} on the loop, unless the transport has ended by then. */
    final void post(Runnable news) {
        scheduler.submit(Job.of(() -> {
            if (!released) {
                news.run();
            }
        }));
    }

    final void close(Closeable pipe) {
        try {
            pipe.close();
        } catch (IOException failure) {
            scheduler.report("Could not close " + this, failure);
        }
    }

    @Override
    public final void attach(WireEvents attached) {
        events = attached;
    }

    @Override
    public final void shutdownOutput() {
        throw new IllegalStateException("A pipe ends its output by closing");
    }

    @Override
    public final void end(Ending how, boolean peerIsSending) {
        if (!released) {
            released = true;
            release();
        }
    }

    @Override
    public final @Nullable SocketAddress localAddress() {
        return null;
    }

    @Override
    public final @Nullable SocketAddress remoteAddress() {
        return null;
    }

    @Override
    public final String toString() {
        return name;
    }
}
