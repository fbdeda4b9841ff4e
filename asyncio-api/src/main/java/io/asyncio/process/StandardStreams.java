package io.asyncio.process;

import io.asyncio.internal.pipe.BorrowedInput;
import io.asyncio.internal.pipe.ReadPipeWire;
import io.asyncio.internal.pipe.WritePipeWire;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One loop's standard streams. There is one of each, for two would split the input and shuffle the output. */
final class StandardStreams {
    /** For each output, when its writers so far will have finished. The next must not overtake a closed one's backlog. */
    private final Map<String, CompletableFuture<?>> finishes = new HashMap<>();

    private final Scheduler scheduler;
    private @Nullable StreamReader input;
    private @Nullable StreamWriter output;
    private @Nullable StreamWriter error;

    private StandardStreams(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static StandardStreams of(Scheduler scheduler) {
        return scheduler.local(StandardStreams.class, StandardStreams::new);
    }

    StreamReader input() {
        if (input == null) {
            input = PipeStreams.reader(
                    ReadPipeWire.over(scheduler, new BorrowedInput(System.in), "standard input"), new StreamReader());
        }
        return input;
    }

    StreamWriter output() {
        output = reopen(output, System.out, "standard output");
        return output;
    }

    StreamWriter error() {
        error = reopen(error, System.err, "standard error");
        return error;
    }

    private StreamWriter reopen(@Nullable StreamWriter last, PrintStream stream, String name) {
        if (last != null && !last.isClosing()) {
            return last;
        }
        CompletableFuture<?> earlier = finishes.getOrDefault(name, CompletableFuture.allOf());
        BorrowedOutput borrowed = new BorrowedOutput(stream, name, earlier);
        StreamWriter writer = PipeStreams.writer(WritePipeWire.over(scheduler, borrowed, name));
        finishes.put(name, CompletableFuture.allOf(earlier, borrowed.closed));
        return writer;
    }

    /** Stays open, and throws the failures that a {@link PrintStream} keeps to itself. */
    private static final class BorrowedOutput extends OutputStream {
        private final PrintStream out;
        private final String name;
        private final CompletableFuture<?> earlierWriters;
        private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

        BorrowedOutput(PrintStream out, String name, CompletableFuture<?> earlierWriters) {
            this.out = out;
            this.name = name;
            this.earlierWriters = earlierWriters;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] data, int offset, int length) {
            earlierWriters.join();
            out.write(data, offset, length);
        }

        @Override
        public void close() {
            closed.complete(true);
        }

        @Override
        public void flush() throws IOException {
            if (out.checkError()) {
                throw new IOException("Could not write to " + name + ": its reader has gone, or its disk is full");
            }
        }
    }
}
