package io.asyncio.process;

import io.asyncio.internal.runtime.Scheduler;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The wires of one child. They are made on the loop, and get their streams on the thread that starts the child. */
final class ChildPipes {
    static final int STDIN = 0;
    static final int STDOUT = 1;
    static final int STDERR = 2;

    final Map<Integer, PipeWire> byDescriptor = new TreeMap<>();

    private final Map<Integer, ReadPipeWire> outputs = new TreeMap<>();
    private @Nullable WritePipeWire stdin;

    ChildPipes(Scheduler scheduler, ProcessBuilder builder) {
        String child = " of " + builder.command().get(0);
        if (builder.redirectInput().equals(Redirect.PIPE)) {
            stdin = new WritePipeWire(scheduler, "the stdin" + child);
            byDescriptor.put(STDIN, stdin);
        }
        if (builder.redirectOutput().equals(Redirect.PIPE)) {
            outputs.put(STDOUT, new ReadPipeWire(scheduler, "the stdout" + child));
        }
        if (builder.redirectError().equals(Redirect.PIPE)) {
            outputs.put(STDERR, new ReadPipeWire(scheduler, "the stderr" + child));
        }
        byDescriptor.putAll(outputs);
    }

    /** Blocks until the child has started. After a failure no child is left, and the caller abandons the wires. */
    Process startChild(ProcessBuilder builder) throws IOException, InterruptedException {
        Launching.findProgram(builder);
        Process child = null;
        try (NamedPipes named = outputs.isEmpty() ? null : NamedPipes.tryMake(outputs.keySet())) {
            if (named != null) {
                readFrom(named, builder);
            }
            child = builder.start();
            if (named == null) {
                readFrom(child);
            }
            if (stdin != null) {
                stdin.start(child.getOutputStream());
            }
            return child;
        } catch (Throwable failure) {
            if (child != null) {
                child.destroyForcibly();
            }
            throw failure;
        }
    }

    private void readFrom(NamedPipes named, ProcessBuilder builder) throws IOException {
        for (var output : outputs.entrySet()) {
            int fd = output.getKey();
            output.getValue().start(named.openReadEnd(fd));
            if (fd == STDOUT) {
                builder.redirectOutput(named.writeEnd(fd));
            } else {
                builder.redirectError(named.writeEnd(fd));
            }
        }
    }

    private void readFrom(Process child) {
        outputs.forEach((fd, wire) -> wire.start(fd == STDOUT ? child.getInputStream() : child.getErrorStream()));
    }

    void childExited() {
        if (stdin != null) {
            stdin.readerIsGone();
        }
    }

    /** For wires that never got a transport. */
    void abandon() {
        byDescriptor.values().forEach(PipeWire::abort);
    }
}
