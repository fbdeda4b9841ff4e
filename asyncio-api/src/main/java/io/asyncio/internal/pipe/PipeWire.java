package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Protocol;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A wire over one of the JDK's blocking streams, which cannot be selected. A thread of its own makes the blocking
 * calls, one for each request of the loop, and closes the stream at the end. Fields belong to the loop unless they say
 * otherwise.
 */
public abstract class PipeWire implements Wire {

    final Scheduler scheduler;

    @SuppressWarnings("NullAway.Init") // Set by attach, before any use.
    WireEvents events;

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
    public final StreamTransport open(Protocol protocol) {
        StreamTransport opened = new StreamTransport(scheduler, this, TransportSettings.PIPE);
        opened.open(protocol);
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
            stop(waiting);
            setWaiting(false);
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
