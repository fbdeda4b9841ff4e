package io.asyncio;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes a cancellation down through tasks and gathers to what they wait for, depth first. It keeps its own stack,
 * because a chain of them can be longer than a thread's is deep.
 */
final class CancelWalk {
    private final Future<?> future;
    private final Iterator<? extends Future<?>> targets;
    private boolean accepted;

    private CancelWalk(Future<?> future, List<? extends Future<?>> targets) {
        this.future = future;
        this.targets = targets.iterator();
    }

    /** Cancels {@code root}, whose {@link Future#beginCancel} gave {@code targets}. */
    static boolean cancel(Future<?> root, List<? extends Future<?>> targets, @Nullable String message) {
        ArrayDeque<CancelWalk> path = new ArrayDeque<>(2);
        path.push(new CancelWalk(root, targets));
        try {
            while (true) {
                CancelWalk level = path.element();
                if (level.targets.hasNext()) {
                    Future<?> target = level.targets.next();
                    List<? extends Future<?>> further = target.beginCancel();
                    if (further == null) {
                        level.accepted |= target.cancel(message);
                    } else {
                        path.push(new CancelWalk(target, further));
                    }
                } else {
                    boolean accepted = path.pop().end(message);
                    if (path.isEmpty()) {
                        return accepted;
                    }
                    path.element().accepted |= accepted;
                }
            }
        } finally {
            // Empty unless a subclass's cancel threw.
            path.forEach(level -> level.end(message));
        }
    }

    private boolean end(@Nullable String message) {
        return future.endCancel(accepted, message);
    }
}
