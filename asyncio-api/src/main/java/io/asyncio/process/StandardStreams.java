package io.asyncio.process;

import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One loop's standard streams. There is one of each, for two would split the input and shuffle the output. */
final class StandardStreams implements Resources.Resource {
    private static final Map<Scheduler, StandardStreams> OF_LOOPS = new ConcurrentHashMap<>();

    /**
     * For each loop and output, when its writers so far will have finished. A closed writer may still have a backlog,
     * which the next must not overtake. This outlasts {@link #close}, for the end of a run may write too.
     */
    private static final Map<Scheduler, Map<String, CompletableFuture<?>>> FINISHES =
            Collections.synchronizedMap(new WeakHashMap<>());

    private final Scheduler scheduler;
    private @Nullable StreamReader input;
    private @Nullable StreamWriter output;
    private @Nullable StreamWriter error;

    private StandardStreams(Scheduler scheduler) {
        this.scheduler = scheduler;
        scheduler.resources().add(this);
    }

    static StandardStreams of(Scheduler scheduler) {
        return OF_LOOPS.computeIfAbsent(scheduler, StandardStreams::new);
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
        Map<String, CompletableFuture<?>> finishes = FINISHES.computeIfAbsent(scheduler, unused -> new HashMap<>());
        CompletableFuture<?> earlier = finishes.getOrDefault(name, CompletableFuture.allOf());
        BorrowedOutput borrowed = new BorrowedOutput(stream, name, earlier);
        StreamWriter writer = PipeStreams.writer(WritePipeWire.over(scheduler, borrowed, name));
        finishes.put(name, CompletableFuture.allOf(earlier, borrowed.closed));
        return writer;
    }

    @Override
    public void close() {
        OF_LOOPS.remove(scheduler);
        scheduler.resources().remove(this);
    }

    @Override
    public void terminate(String reason) {
        close();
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
