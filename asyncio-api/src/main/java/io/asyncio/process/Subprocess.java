package io.asyncio.process;

import static io.asyncio.internal.pipe.Child.STDERR;
import static io.asyncio.internal.pipe.Child.STDIN;
import static io.asyncio.internal.pipe.Child.STDOUT;

import io.asyncio.Asyncio;
import io.asyncio.ExceptionGroup;
import io.asyncio.Future;
import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Transport;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A child process, with its pipes as streams. Closing it kills a child that still runs, so with try-with-resources no
 * timeout, cancellation or failure leaves one behind.
 */
public final class Subprocess implements AutoCloseable {
    static final int OUTPUT_LIMIT = 64 << 20;
    private static final byte[] NO_INPUT = {};

    private final LoopBinding binding = new LoopBinding();
    private final SubprocessTransport transport;
    private final SubprocessStreams streams;
    private final @Nullable StreamWriter stdin;
    private @Nullable List<UnreadOutput> outputs;
    private boolean communicated;

    Subprocess(SubprocessTransport transport, SubprocessStreams streams) {
        this.transport = transport;
        this.streams = streams;
        Transport input = transport.pipeTransport(STDIN);
        this.stdin = input == null ? null : new StreamWriter(input, streams.stream(STDIN));
        binding.check("new Subprocess");
    }

    /**
     * The child's input. Its {@code writeEof} is a {@code close}, after which writes are dropped.
     *
     * @throws IllegalStateException if that is not a pipe
     */
    public StreamWriter stdin() {
        if (stdin == null) {
            throw notAPipe("Stdin");
        }
        return stdin;
    }

    /**
     * The child's output, which stays readable after its exit.
     *
     * @throws IllegalStateException if that is not a pipe
     */
    public StreamReader stdout() {
        return reader(STDOUT, "Stdout");
    }

    /** As {@link #stdout}, for its errors. */
    public StreamReader stderr() {
        return reader(STDERR, "Stderr");
    }

    /** See {@link SubprocessTransport#pid}. */
    public long pid() {
        return transport.pid();
    }

    /** See {@link SubprocessTransport#returnCode}. */
    public @Nullable Integer returnCode() {
        return transport.returnCode();
    }

    /**
     * Suspends until the child exits, whatever becomes of its pipes, and returns its {@link #returnCode}. A
     * cancellation changes nothing. So that a full pipe does not stop the child, output that nobody reads meanwhile is
     * kept for the readers: up to 64 MiB of each, while half of the memory budget is free.
     */
    public int await() {
        Scheduler scheduler = binding.checkInTask("Subprocess.await").scheduler;
        if (outputs == null) {
            outputs = Stream.of(transport.pipeTransport(STDOUT), transport.pipeTransport(STDERR))
                    .filter(Objects::nonNull)
                    .map(pipe -> new UnreadOutput(scheduler, pipe))
                    .toList();
        }
        outputs.forEach(UnreadOutput::waitBegan);
        try {
            streams.over.await();
        } finally {
            outputs.forEach(UnreadOutput::waitEnded);
        }
        Integer code = transport.returnCode();
        if (code == null) {
            throw new IllegalStateException("Cannot wait for " + this + ": its run has ended, and left it running");
        }
        return code;
    }

    /** Suspends as {@link #communicate(byte[], int)} does, with no input and for at most 64 MiB of each output. */
    public SubprocessResult communicate() throws IOException {
        return communicate(NO_INPUT);
    }

    /** Suspends as {@link #communicate(byte[], int)} does, for at most 64 MiB of each output. */
    public SubprocessResult communicate(byte[] input) throws IOException {
        return communicate(input, OUTPUT_LIMIT);
    }

    /**
     * Sends {@code input} and closes stdin, and meanwhile reads stdout and stderr. Suspends until both have ended, the
     * input is sent or refused, and the child has exited. A child that does not take all of its input is no failure.
     *
     * <p>A cancellation loses nothing: the child runs on, the input is still sent, and the output so far stays in the
     * readers, for them or for {@link #communicate()}.
     *
     * @throws LimitOverrunException if an output is longer than {@code most} bytes, which stay readable
     * @throws IOException if a pipe was aborted meanwhile, so that input or output is missing
     */
    public SubprocessResult communicate(byte[] input, int most) throws IOException {
        binding.checkInTask("Subprocess.communicate");
        if (stdin != null) {
            ByteInput.of(stdin.transport()).gate().forgiveLoss();
        }
        if (input.length > 0) {
            if (communicated) {
                throw new IllegalStateException("The stdin of " + this + " was closed by an earlier communicate,"
                        + " which goes on sending its input; call communicate() with none");
            }
            stdin().write(input);
        }
        communicated = true;
        if (stdin != null) {
            stdin.close();
        }
        try {
            Asyncio.withTaskGroup(group -> {
                group.createTask(() -> buffer(STDERR, most));
                buffer(STDOUT, most);
            });
        } catch (ExceptionGroup failures) {
            throw Failures.rethrow(failures.exceptions().get(0));
        }
        int code = await();
        if (stdin != null) {
            Gate gate = ByteInput.of(stdin.transport()).gate();
            if (stdin.transport().writeBufferSize() > 0) {
                // The exit can be known before the pipe has broken, and a loop that closed now would report the rest.
                gate.awaitLoss();
            }
            gate.checkNoneDropped(stdin.transport());
        }
        return new SubprocessResult(code, buffered(STDOUT), buffered(STDERR));
    }

    /** See {@link SubprocessTransport#terminate}. */
    public void terminate() {
        transport.terminate();
    }

    /** See {@link SubprocessTransport#kill}. */
    public void kill() {
        transport.kill();
    }

    /** See {@link SubprocessTransport#sendSignal}. */
    public Future<@Nullable Void> sendSignal(String signal) {
        return transport.sendSignal(signal);
    }

    /** Kills the child if it still runs, and ends the pipes. It never suspends or throws. Thread-safe. */
    @Override
    public void close() {
        binding.runOrSubmit(transport::close);
    }

    @Override
    public String toString() {
        return transport.toString();
    }

    /** Takes nothing, so that a cancellation between the two outputs loses nothing. */
    private void buffer(int fd, int most) throws IOException {
        Transport pipe = transport.pipeTransport(fd);
        if (pipe != null && !ByteInput.of(pipe).awaitAll(most)) {
            throw new LimitOverrunException(
                    "The " + (fd == STDOUT ? "stdout" : "stderr") + " of " + this + " is longer than the " + most
                            + " bytes that communicate takes; pass it a larger limit, or read in pieces",
                    ByteInput.of(pipe).buffer.size());
        }
    }

    private byte @Nullable [] buffered(int fd) {
        Transport pipe = transport.pipeTransport(fd);
        return pipe == null
                ? null
                : ByteInput.of(pipe).take(ByteInput.of(pipe).buffer.size());
    }

    private StreamReader reader(int fd, String option) {
        StreamReaderProtocol stream = streams.byDescriptor.get(fd);
        if (stream == null) {
            throw notAPipe(option);
        }
        return stream.reader();
    }

    private IllegalStateException notAPipe(String option) {
        return new IllegalStateException(
                option + " of " + this + " is not a pipe; start it with the option with" + option + "(Stdio.PIPE)");
    }
}
