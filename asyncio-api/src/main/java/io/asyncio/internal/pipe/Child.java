package io.asyncio.internal.pipe;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.os.Platform;
import io.asyncio.internal.raw.ChannelWatches;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A child process and the wires of its pipes. One thread starts it, and then waits for its exit.
 *
 * <p>The JDK's own pipes are the last resort. It closes them when the child exits, which cuts off what the child's
 * children still write. And each needs a thread, whose read or write cannot be interrupted, and so outlasts a close.
 */
public final class Child {
    public static final int STDIN = 0;
    public static final int STDOUT = 1;
    public static final int STDERR = 2;

    private static final List<String> NAMES = List.of("stdin", "stdout", "stderr");

    private final Scheduler scheduler;
    private final ProcessBuilder builder;
    private final String program;
    private final Thread starter = Thread.currentThread();
    private final Map<Integer, PipeWire> pipes = new TreeMap<>();
    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private @Nullable Process process;

    private Child(Scheduler scheduler, ProcessBuilder builder) {
        this.scheduler = scheduler;
        this.builder = builder;
        this.program = builder.command().get(0);
    }

    /** On the loop, before {@link #start}: what could otherwise fail only once the child runs. */
    public static void prepare(Scheduler scheduler, ProcessBuilder builder) throws IOException {
        if (Platform.IS_LINUX && !pipedBy(builder).isEmpty()) {
            ChannelWatches.of(scheduler).open();
        }
    }

    /** Blocks until the child has started. After a failure neither a child nor a pipe is left. */
    public static Child start(Scheduler scheduler, ProcessBuilder builder) throws IOException, InterruptedException {
        Child child = new Child(scheduler, builder);
        try {
            child.launch();
            return child;
        } catch (Throwable failure) {
            child.abandon();
            throw failure;
        }
    }

    private void launch() throws IOException, InterruptedException {
        Launching.findProgram(builder);
        if (Platform.IS_LINUX) {
            SelectablePipes.tryOpen(pipedBy(builder)).forEach(this::select);
        }
        SortedSet<Integer> outputs = pipedBy(builder).tailSet(STDOUT);
        Process started;
        try (NamedPipes named = NamedPipes.tryMake(outputs)) {
            if (named != null) {
                for (int fd : outputs) {
                    pipes.put(fd, ReadPipeWire.over(scheduler, FileChannel.open(named.pathOf(fd)), nameOf(fd)));
                    redirect(fd, named.pathOf(fd));
                }
            }
            started = builder.start();
            process = started;
        }
        for (int fd : pipedBy(builder)) {
            pipes.put(fd, overPipeOfJdk(started, fd));
        }
    }

    private void select(int fd, SelectablePipes.End end) {
        pipes.put(
                fd,
                end.channel() instanceof Pipe.SinkChannel sink
                        ? new SinkWire(scheduler, sink, nameOf(fd))
                        : new SourceWire(scheduler, (Pipe.SourceChannel) end.channel(), nameOf(fd)));
        redirect(fd, end.path());
    }

    private PipeWire overPipeOfJdk(Process started, int fd) {
        return switch (fd) {
            case STDIN -> WritePipeWire.to(scheduler, started, nameOf(fd));
            case STDOUT -> ReadPipeWire.over(scheduler, started.getInputStream(), nameOf(fd));
            default -> ReadPipeWire.over(scheduler, started.getErrorStream(), nameOf(fd));
        };
    }

    /** The descriptors for which the JDK would make a pipe. */
    private static SortedSet<Integer> pipedBy(ProcessBuilder builder) {
        List<Redirect> redirects = List.of(builder.redirectInput(), builder.redirectOutput(), builder.redirectError());
        SortedSet<Integer> piped = new TreeSet<>(List.of(STDIN, STDOUT, STDERR));
        piped.removeIf(fd -> !redirects.get(fd).equals(Redirect.PIPE));
        return piped;
    }

    private void redirect(int fd, Path pipe) {
        switch (fd) {
            case STDIN -> builder.redirectInput(pipe.toFile());
            case STDOUT -> builder.redirectOutput(pipe.toFile());
            default -> builder.redirectError(pipe.toFile());
        }
    }

    private String nameOf(int fd) {
        return "the " + NAMES.get(fd) + " of " + program;
    }

    public Process process() {
        return requireNonNull(process);
    }

    /** By descriptor. */
    public Map<Integer, PipeWire> pipes() {
        return pipes;
    }

    /** On the thread that started it: blocks until its exit, or until {@link #stopAwaitingExit}. */
    public void awaitExit() {
        try {
            exit.complete(process().waitFor());
        } catch (InterruptedException leftRunning) {
            // The run has ended without it.
        }
    }

    public void stopAwaitingExit() {
        starter.interrupt();
    }

    /** Gives {@code action} the return code, on the loop, and behind the output that can be had by then. */
    public void onExit(Consumer<Integer> action) {
        exit.thenAccept(code -> scheduler.submit(Job.of(() -> {
            for (PipeWire pipe : pipes.values()) {
                if (pipe instanceof PipeWire.Reading output) {
                    output.catchUp();
                }
            }
            scheduler.soon(() -> action.accept(code));
        })));
    }

    /** It has exited, so its stdin is over once what was written has gone. */
    public void endInput() {
        if (pipes.get(STDIN) instanceof PipeWire.Writing stdin) {
            stdin.readerIsGone();
        }
    }

    /** Through its handle, because {@link Process#destroy} also closes the JDK's pipes. */
    public void kill() {
        if (process != null) {
            process.toHandle().destroyForcibly();
        }
    }

    /** From any thread, for a child that never got a transport: kills it, and closes its pipes. */
    public void abandon() {
        kill();
        pipes.values().forEach(PipeWire::abort);
    }
}
