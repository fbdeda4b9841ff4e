package io.asyncio.internal.pipe;

import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The wires of one child. They are made on the loop, and get their streams on the thread that starts the child. */
public final class ChildPipes {
    public static final int STDIN = 0;
    public static final int STDOUT = 1;
    public static final int STDERR = 2;

    public final Map<Integer, PipeWire> byDescriptor = new TreeMap<>();

    private final Map<Integer, ReadPipeWire> outputs = new TreeMap<>();
    private @Nullable WritePipeWire stdin;

    public ChildPipes(Scheduler scheduler, ProcessBuilder builder) {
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
    public Process startChild(ProcessBuilder builder) throws IOException, InterruptedException {
        Launching.findProgram(builder);
        Process child = null;
        try (OutputPipes ours = outputs.isEmpty() ? null : OutputPipes.tryMake(outputs.keySet())) {
            if (ours != null) {
                readFrom(ours, builder);
            }
            child = builder.start();
            if (ours == null) {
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

    private void readFrom(OutputPipes ours, ProcessBuilder builder) throws IOException {
        for (var output : outputs.entrySet()) {
            int fd = output.getKey();
            output.getValue().start(ours.openReadEnd(fd));
            if (fd == STDOUT) {
                builder.redirectOutput(ours.writeEnd(fd));
            } else {
                builder.redirectError(ours.writeEnd(fd));
            }
        }
    }

    private void readFrom(Process child) {
        outputs.forEach((fd, wire) -> wire.start(fd == STDOUT ? child.getInputStream() : child.getErrorStream()));
    }

    public void childExited() {
        if (stdin != null) {
            stdin.readerIsGone();
        }
    }

    /** For wires that never got a transport. */
    public void abandon() {
        byDescriptor.values().forEach(PipeWire::abort);
    }
}
