package io.asyncio.process;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.internal.pipe.Launching;
import io.asyncio.net.ConnectOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to start a child. Immutable: each {@code with…} method returns a changed copy. A standard stream that is not set
 * is inherited by a {@link Subprocess}, and is a pipe for a {@link SubprocessProtocol}.
 */
@CheckReturnValue
public final class SubprocessOptions {
    /** The defaults, which each method gives. */
    public static final SubprocessOptions DEFAULT = new SubprocessOptions();

    /** The defaults, with a pipe for each of the three standard streams. */
    public static final SubprocessOptions PIPES =
            DEFAULT.withStdin(Stdio.PIPE).withStdout(Stdio.PIPE).withStderr(Stdio.PIPE);

    private @Nullable Stdio stdin;
    private @Nullable Stdio stdout;
    private @Nullable Stdio stderr;
    private @Nullable Path directory;
    private boolean inheritsEnvironment = true;
    private Map<String, String> variables = Map.of();
    private int streamLimit = ConnectOptions.DEFAULT.streamLimit();

    private SubprocessOptions() {}

    private SubprocessOptions with(Consumer<SubprocessOptions> change) {
        SubprocessOptions copy = new SubprocessOptions();
        copy.stdin = stdin;
        copy.stdout = stdout;
        copy.stderr = stderr;
        copy.directory = directory;
        copy.inheritsEnvironment = inheritsEnvironment;
        copy.variables = variables;
        copy.streamLimit = streamLimit;
        change.accept(copy);
        return copy;
    }

    /** Where the child's standard input comes from. */
    public SubprocessOptions withStdin(Stdio source) {
        check(source.suitsInput(), "stdin", source, "Stdio.from");
        return with(copy -> copy.stdin = source);
    }

    /** Where the child's standard output goes. */
    public SubprocessOptions withStdout(Stdio target) {
        check(target.suitsOutput() && target != Stdio.STDOUT, "stdout", target, "Stdio.to");
        return with(copy -> copy.stdout = target);
    }

    /** Where the child's standard error goes. */
    public SubprocessOptions withStderr(Stdio target) {
        check(target.suitsOutput(), "stderr", target, "STDOUT, Stdio.to");
        return with(copy -> copy.stderr = target);
    }

    /** The child's working directory. By default it is this program's. */
    public SubprocessOptions withDirectory(Path directory) {
        return with(copy -> copy.directory = requireNonNull(directory, "directory"));
    }

    /** The child's whole environment, by default this program's. If it has a PATH, the program is looked up there. */
    public SubprocessOptions withEnvironment(Map<String, String> environment) {
        return with(copy -> {
            copy.inheritsEnvironment = false;
            copy.variables = Map.copyOf(environment);
        });
    }

    /** Sets one variable, and leaves the rest of the environment as it is. */
    public SubprocessOptions withVariable(String name, String value) {
        Map<String, String> changed = new HashMap<>(variables);
        changed.put(name, value);
        return with(copy -> copy.variables = Map.copyOf(changed));
    }

    /** For a {@link Subprocess}: the longest line that its readers take. 64 KiB by default. */
    public SubprocessOptions withStreamLimit(int streamLimit) {
        if (streamLimit <= 0) {
            throw new IllegalArgumentException("streamLimit must be 1 or more, not " + streamLimit);
        }
        return with(copy -> copy.streamLimit = streamLimit);
    }

    int streamLimit() {
        return streamLimit;
    }

    /** {@code unset} is for the streams that were not set. */
    ProcessBuilder builderFor(List<String> command, Stdio unset) {
        if (command.isEmpty()) {
            throw new IllegalArgumentException("The command is empty; give the program, and then its arguments");
        }
        for (int index = 0; index < command.size(); index++) {
            Launching.checkEncodable("Word " + (index + 1) + " of the command " + command.get(0), command.get(index));
        }
        variables.forEach((name, value) -> Launching.checkEncodable("The variable " + name, name + value));
        // Opened twice, a file has two positions, and the outputs would overwrite each other.
        boolean merged = stderr == Stdio.STDOUT || (stdout != null && stderr != null && stdout.sharesFileWith(stderr));
        ProcessBuilder builder = new ProcessBuilder(List.copyOf(command))
                .redirectInput(requireNonNullElse(stdin, unset).asInput())
                .redirectOutput(requireNonNullElse(stdout, unset).asOutput())
                .redirectError(requireNonNullElse(stderr, unset).asOutput())
                .redirectErrorStream(merged)
                .directory(directory == null ? null : directory.toFile());
        if (!inheritsEnvironment) {
            builder.environment().clear();
        }
        builder.environment().putAll(variables);
        return builder;
    }

    private static void check(boolean suits, String stream, Stdio given, String others) {
        if (!suits) {
            throw new IllegalArgumentException(
                    stream + " cannot be " + given + "; use PIPE, INHERIT, DEVNULL, " + others + "(file)");
        }
    }

    /** Names the variables without their values, which may be secret. */
    @Override
    public String toString() {
        return "SubprocessOptions[stdin=" + stdin + ", stdout=" + stdout + ", stderr=" + stderr + ", directory="
                + directory + ", inheritsEnvironment=" + inheritsEnvironment + ", variables=" + variables.keySet()
                + ", streamLimit=" + streamLimit + "]";
    }
}
