package io.asyncio.internal.scheduler;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What is open on a loop and must not outlive it: transports, servers, connects under way. */
public final class Resources {
    /** Something open. It removes itself once it has ended. */
    public interface Resource {
        /** Begins an orderly end, which may take further passes of the loop. */
        void close();

        /** Ends before it returns, for the loop may not turn again. {@code reason} goes into any report of loss. */
        void terminate(String reason);

        /** The loop will not turn again: sends what it can without waiting, and returns how many bytes are left. */
        default long sendForExit() {
            return 0;
        }

        /** The process ends next. Only what would lose something by that need act. */
        default void exit() {}
    }

    private final Set<Resource> open = new LinkedHashSet<>();
    private final Set<Runnable> atClose = new LinkedHashSet<>();
    private @Nullable Runnable whenEmpty;
    private @Nullable Consumer<Resource> whenAdded;

    private volatile boolean exiting;

    Resources() {}

    /** Calls {@link Resource#sendForExit} on each, and returns the sum. */
    public long sendForExit() {
        exiting = true;
        return snapshot().stream().mapToLong(Resource::sendForExit).sum();
    }

    public boolean isExiting() {
        return exiting;
    }

    public void add(Resource resource) {
        if (open.add(resource) && whenAdded != null) {
            whenAdded.accept(resource);
        }
    }

    /** Tells {@code action} of each one that is added from now on. */
    public void whenAdded(@Nullable Consumer<Resource> action) {
        whenAdded = action;
    }

    public void closeAll() {
        snapshot().forEach(Resource::close);
    }

    public void remove(Resource resource) {
        open.remove(resource);
        Runnable waiting = whenEmpty;
        if (waiting != null && open.isEmpty()) {
            whenEmpty = null;
            waiting.run();
        }
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    public List<Resource> snapshot() {
        return new ArrayList<>(open);
    }

    /** Runs {@code action} when the last one is next removed. */
    public void whenEmpty(@Nullable Runnable action) {
        whenEmpty = action;
    }

    /** Runs {@code action} as the loop closes. Unlike a resource, it does not hold up the end of a run. */
    public void atClose(Runnable action) {
        atClose.add(action);
    }

    public void cancelAtClose(Runnable action) {
        atClose.remove(action);
    }

    public void terminateAll(String reason) {
        while (!open.isEmpty()) {
            Resource resource = open.iterator().next();
            resource.terminate(reason);
            remove(resource);
        }
    }

    /** The loop is closing, and nothing is open any more. */
    public void runAtClose() {
        List.copyOf(atClose).forEach(Runnable::run);
        atClose.clear();
    }
}
