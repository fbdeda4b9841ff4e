package io.asyncio.process;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;

/** Puts streams on pipes, from a task or a callback, without suspending. */
final class PipeStreams {
    private PipeStreams() {}

    /** That of the running loop, which must take new work. */
    static Scheduler scheduler() {
        Asyncio.getRunningLoop(); // For its message if there is none.
        Scheduler scheduler = requireNonNull(Scheduler.running());
        scheduler.checkNotClosing();
        return scheduler;
    }

    static StreamReader reader(ReadPipeWire wire, StreamReader reader) {
        wire.scheduler.onLoop(() -> wire.open(new StreamReaderProtocol(reader)));
        return reader;
    }

    static StreamWriter writer(WritePipeWire wire) {
        StreamReaderProtocol protocol = new StreamReaderProtocol(new StreamReader());
        wire.scheduler.onLoop(() -> wire.open(protocol));
        return new StreamWriter(wire.transport, protocol);
    }
}
