package io.asyncio.process;

import io.asyncio.Future;
import io.asyncio.internal.flow.StreamFailures;
import io.asyncio.internal.pipe.Shell;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.net.ProtocolFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts child processes on the running loop, without blocking it.
 *
 * <pre>{@code
 * try (Subprocess sort = Subprocesses.createSubprocessExec(List.of("sort"), SubprocessOptions.PIPES)) {
 *     byte[] sorted = withTimeout(ofSeconds(5), () -> sort.communicate(lines)).stdout();
 * }
 * }</pre>
 *
 * <p>When the run ends, a child whose stdout or stderr is still a pipe to it is killed. Any other gets the rest of its
 * input, and runs on.
 */
public final class Subprocesses {
    private Subprocesses() {}

    /** Suspends as {@link #createSubprocessExec(List, SubprocessOptions)} does. The child has no pipes. */
    public static Subprocess createSubprocessExec(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(List.of(arguments));
        return createSubprocessExec(command, SubprocessOptions.DEFAULT);
    }

    /**
     * Suspends until a program has started. Its arguments reach it as they are: no shell sees them. A cancellation
     * kills it if it has started.
     *
     * @param command the program, and then its arguments. Unless it has a slash, the program is looked up on the
     *     child's {@code PATH}, or on this JVM's if the child has none. On Windows it is always this JVM's.
     * @throws IOException if it is missing or cannot be executed
     * @throws IllegalArgumentException if the command or a variable has a character that this JVM's locale lacks
     */
    public static Subprocess createSubprocessExec(List<String> command, SubprocessOptions options) throws IOException {
        TaskThread.require("Subprocesses.createSubprocessExec or createSubprocessShell");
        ProtocolFactory<SubprocessStreams> factory = () -> new SubprocessStreams(options.streamLimit());
        var started = StreamFailures.await(Spawning.start(factory, options.builderFor(command, Stdio.INHERIT)));
        return new Subprocess(started.transport(), started.protocol());
    }

    /** Suspends as {@link #createSubprocessShell(String, SubprocessOptions)} does. The child has no pipes. */
    public static Subprocess createSubprocessShell(String script) throws IOException {
        return createSubprocessShell(script, SubprocessOptions.DEFAULT);
    }

    /**
     * Suspends as {@link #createSubprocessExec(List, SubprocessOptions)} does, until the system's shell has started on
     * {@code script}. That is {@code /bin/sh}, or on Windows {@code cmd.exe}. Never build a script from untrusted text.
     *
     * @throws IllegalArgumentException on Windows, if the script has more than one line
     */
    public static Subprocess createSubprocessShell(String script, SubprocessOptions options) throws IOException {
        return createSubprocessExec(Shell.commandFor(script), options);
    }

    /** As {@link #subprocessExec(ProtocolFactory, List, SubprocessOptions)}. The child has three pipes. */
    public static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> subprocessExec(
            ProtocolFactory<P> factory, List<String> command) {
        return subprocessExec(factory, command, SubprocessOptions.DEFAULT);
    }

    /**
     * Makes a protocol, starts a program as {@link #createSubprocessExec(List, SubprocessOptions)} does, and calls
     * {@code connectionMade}. It does not suspend, so a callback may call it.
     */
    public static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> subprocessExec(
            ProtocolFactory<P> factory, List<String> command, SubprocessOptions options) {
        return Spawning.start(factory, options.builderFor(command, Stdio.PIPE));
    }

    /** As {@link #subprocessShell(ProtocolFactory, String, SubprocessOptions)}. The child has three pipes. */
    public static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> subprocessShell(
            ProtocolFactory<P> factory, String script) {
        return subprocessShell(factory, script, SubprocessOptions.DEFAULT);
    }

    /** As {@link #subprocessExec(ProtocolFactory, List, SubprocessOptions)}, for a script of the shell. */
    public static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> subprocessShell(
            ProtocolFactory<P> factory, String script, SubprocessOptions options) {
        return subprocessExec(factory, Shell.commandFor(script), options);
    }
}
