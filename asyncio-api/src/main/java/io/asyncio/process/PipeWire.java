package io.asyncio.process;

import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Pools;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.LoopIo;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.internal.transport.Wire;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * A wire over one of the JDK's blocking streams, which cannot be selected. A thread of its own makes the blocking
 * calls, one for each request of the loop, and closes the stream at the end. Fields belong to the loop unless they say
 * otherwise.
 */
abstract class PipeWire implements Wire {
    /** A pipe's reader is a program of the user's choice, which may be busy, or wait for a person, for any time. */
    private static final TransportSettings SETTINGS =
            TransportSettings.of(ConnectOptions.DEFAULT.withStallTimeout(ChronoUnit.CENTURIES.getDuration()));

    final Scheduler scheduler;

    @SuppressWarnings("NullAway.Init") // Set by attach, before any use.
    StreamTransport transport;

    /** Also read by the thread. */
    volatile boolean released;

    private final String name;
    private boolean waiting;

    PipeWire(Scheduler scheduler, String name) {
        this.scheduler = scheduler;
        this.name = name;
    }

    /** Tells the thread that there will be no more requests. {@code busy} says whether it has one. */
    abstract void stop(boolean busy);

    /** On the loop's thread: calls {@code connectionMade}. */
    final StreamTransport open(Protocol protocol) {
        StreamTransport opened = StreamTransport.open(new LoopIo(scheduler, null), this, protocol, SETTINGS);
        opened.startReading();
        return opened;
    }

    final boolean isWaiting() {
        return waiting;
    }

    /** Notes whether the thread owes the loop an answer. */
    final void setWaiting(boolean owed) {
        if (waiting != owed) {
            waiting = owed;
            scheduler.countOutsideWaits(owed ? 1 : -1);
        }
    }

    /** From any thread: runs {@code news} on the loop, unless the transport has ended by then. */
    final void post(Runnable news) {
        scheduler.submit(Job.of(() -> {
            if (!released) {
                news.run();
            }
        }));
    }

    /** Frees a thread that is blocked in {@code stream}, as far as an interrupt or a close can. */
    static void unblock(Thread blocked, Closeable stream, long patienceMillis) {
        Pools.startThread("asyncio-pipe-closer", () -> {
            try {
                blocked.join(patienceMillis);
                if (blocked.isAlive()) {
                    blocked.interrupt();
                    stream.close();
                }
            } catch (IOException | InterruptedException abandoned) {
                // The transport has ended, so there is nobody to tell and nothing more to lose.
            }
        });
    }

    @Override
    public final void attach(StreamTransport attached) {
        transport = attached;
    }

    @Override
    public final boolean isPipe() {
        return true;
    }

    @Override
    public final void shutdownOutput() {
        throw new IllegalStateException("A pipe ends its output by closing");
    }

    @Override
    public final void abort() {
        if (!released) {
            released = true;
            stop(waiting);
            setWaiting(false);
        }
    }

    @Override
    public final void close(boolean inputDropped) {
        abort();
    }

    @Override
    public final void reset() {
        abort();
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
    public final <T> @Nullable T unwrap(Class<T> type) {
        return null;
    }

    @Override
    public final String toString() {
        return name;
    }
}
