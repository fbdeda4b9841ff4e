package io.asyncio;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.Nullable;

/** How to start a task. Immutable: each {@code with…} method returns a changed copy. */
@CheckReturnValue
public final class TaskOptions {
    /** A generated name, a copy of the current context, and a start in the loop's next pass. */
    public static final TaskOptions DEFAULT = new TaskOptions(null, null, false);

    final @Nullable String name;
    final @Nullable Context context;
    final boolean eagerStart;

    private TaskOptions(@Nullable String name, @Nullable Context context, boolean eagerStart) {
        this.name = name;
        this.context = context;
        this.eagerStart = eagerStart;
    }

    /** The defaults, with a name. */
    public static TaskOptions named(String name) {
        return DEFAULT.withName(name);
    }

    /** Names the task and its thread. */
    public TaskOptions withName(String name) {
        return new TaskOptions(requireNonNull(name, "name"), context, eagerStart);
    }

    /** Runs the task in {@code context} itself, not in a copy. */
    public TaskOptions withContext(Context context) {
        return new TaskOptions(name, requireNonNull(context, "context"), eagerStart);
    }

    /**
     * Runs the task up to its first suspension before {@code createTask} returns, if the loop is running. One that a
     * callback starts this way is never mounted, so it switches more slowly.
     */
    public TaskOptions withEagerStart(boolean eagerStart) {
        return new TaskOptions(name, context, eagerStart);
    }

    @Override
    public String toString() {
        return "TaskOptions[name=" + name + ", ownContext=" + (context != null) + ", eagerStart=" + eagerStart + "]";
    }
}
