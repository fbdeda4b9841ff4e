package io.asyncio.process;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.internal.pipe.ReadPipeWire;
import io.asyncio.internal.pipe.WritePipeWire;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import java.util.ArrayList;
import java.util.List;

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
        scheduler().onLoop(() -> wire.open(new StreamReaderProtocol(reader)));
        return reader;
    }

    static StreamWriter writer(WritePipeWire wire) {
        StreamReaderProtocol protocol = new StreamReaderProtocol(new StreamReader());
        List<Transport> opened = new ArrayList<>(1);
        scheduler().onLoop(() -> opened.add(wire.open(protocol)));
        return new StreamWriter(opened.get(0), protocol);
    }
}
