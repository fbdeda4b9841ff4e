package io.asyncio.process;

import io.asyncio.internal.runtime.Pools;
import io.asyncio.internal.runtime.Scheduler;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The wires of one child.
 *
 * <p>When a child exits, the JDK takes what its output pipes hold and closes them, first stdout and then stderr, though
 * the child's own children may have more to write. It needs each stream's monitor for that, so the reading threads hold
 * those for as long as they live.
 */
final class ChildPipes {
    static final int STDIN = 0;
    static final int STDOUT = 1;
    static final int STDERR = 2;

    final Map<Integer, PipeWire> byDescriptor = new TreeMap<>();

    private @Nullable WritePipeWire stdin;
    private @Nullable ReadPipeWire stdout;
    private @Nullable ReadPipeWire stderr;

    ChildPipes(Scheduler scheduler, ProcessBuilder builder) {
        String child = " of " + builder.command().get(0);
        if (builder.redirectInput().equals(Redirect.PIPE)) {
            stdin = new WritePipeWire(scheduler, "the stdin" + child);
            byDescriptor.put(STDIN, stdin);
        }
        if (builder.redirectOutput().equals(Redirect.PIPE)) {
            stdout = new ReadPipeWire(scheduler, "the stdout" + child);
            byDescriptor.put(STDOUT, stdout);
        }
        if (builder.redirectError().equals(Redirect.PIPE)) {
            stderr = new ReadPipeWire(scheduler, "the stderr" + child);
            byDescriptor.put(STDERR, stderr);
        }
    }

    /** On the thread that started the child, which goes on to read the first output: no other has its monitor sooner. */
    void serve(Process child, Consumer<Process> whenServed) {
        ReadPipeWire first = stdout != null ? stdout : stderr;
        InputStream firstStream = stdout != null ? child.getInputStream() : child.getErrorStream();
        synchronized (first != null ? firstStream : this) {
            ReadPipeWire second = stdout != null ? stderr : null;
            if (second != null) {
                Pools.startThread("asyncio-pipe-reader", () -> {
                    synchronized (child.getErrorStream()) {
                        second.pump(child.getErrorStream());
                    }
                });
            }
            if (stdin != null) {
                stdin.start(child.getOutputStream());
            }
            whenServed.accept(child);
            if (first != null) {
                first.pump(firstStream);
            }
        }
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
