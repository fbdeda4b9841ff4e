package io.asyncio.process;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.internal.connect.StreamOpening;
import io.asyncio.internal.pipe.PipeWire;
import io.asyncio.internal.pipe.ReadPipeWire;
import io.asyncio.internal.pipe.WritePipeWire;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Connection;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Connects the standard streams, or any of the JDK's blocking streams, to the running loop. No method suspends.
 *
 * <p>Each pipe has a thread for its blocking calls. A stream that is passed in belongs to its pipe from then on, and is
 * closed when that ends: at the end of input, on a close or a failure, or at the end of the run.
 */
public final class Pipes {
    private Pipes() {}

    /**
     * This loop's reader for {@code System.in}, which is never closed. It reads ahead, so do not also read
     * {@code System.in} directly during the run.
     */
    public static StreamReader standardInput() {
        return StandardStreams.of(PipeStreams.scheduler()).input();
    }

    /** This loop's writer for {@code System.out}. Closing it flushes, and leaves {@code System.out} open. */
    public static StreamWriter standardOutput() {
        return StandardStreams.of(PipeStreams.scheduler()).output();
    }

    /** As {@link #standardOutput}, for {@code System.err}. */
    public static StreamWriter standardError() {
        return StandardStreams.of(PipeStreams.scheduler()).error();
    }

    /** A reader for {@code in}. For another line limit, give {@link #connectReadPipe} a {@code StreamReaderProtocol}. */
    public static StreamReader openReader(InputStream in) {
        return PipeStreams.reader(wireFor(requireNonNull(in, "in")), new StreamReader());
    }

    /** A writer for {@code out}, which is flushed after each batch of writes. */
    public static StreamWriter openWriter(OutputStream out) {
        return PipeStreams.writer(wireFor(requireNonNull(out, "out")));
    }

    /**
     * Makes a protocol, and gives it what {@code in} has. The transport cannot write, and closes at the end of input
     * whatever {@code eofReceived} returns. A cancellation closes the stream.
     */
    public static <P extends Protocol> Future<Connection<P>> connectReadPipe(
            ProtocolFactory<P> factory, InputStream in) {
        return connect(requireNonNull(factory, "factory"), wireFor(requireNonNull(in, "in")));
    }

    /**
     * Makes a protocol whose transport writes to {@code out}. There, {@code writeEof} is {@code close}, later writes
     * are dropped, and {@code connectionLost} comes once the stream is closed. A cancellation closes the stream.
     */
    public static <P extends Protocol> Future<Connection<P>> connectWritePipe(
            ProtocolFactory<P> factory, OutputStream out) {
        return connect(requireNonNull(factory, "factory"), wireFor(requireNonNull(out, "out")));
    }

    private static ReadPipeWire wireFor(InputStream in) {
        return ReadPipeWire.over(
                PipeStreams.scheduler(), in, "the pipe from " + in.getClass().getName());
    }

    private static WritePipeWire wireFor(OutputStream out) {
        return WritePipeWire.over(
                PipeStreams.scheduler(), out, "the pipe to " + out.getClass().getName());
    }

    private static <P extends Protocol> Future<Connection<P>> connect(ProtocolFactory<P> factory, PipeWire wire) {
        Scheduler running = PipeStreams.scheduler();
        StreamOpening<P> opening = new StreamOpening<>(running, running.copyVariables(), factory) {
            @Override
            protected void begin() throws Exception {
                establish(new StreamTransport(scheduler, wire, TransportSettings.PIPE), null);
            }

            @Override
            protected void abandon() {
                super.abandon();
                wire.abort();
            }
        };
        return Asyncio.wrapFuture(opening.start());
    }
}
