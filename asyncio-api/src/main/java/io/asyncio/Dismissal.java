package io.asyncio;

import io.asyncio.internal.scheduler.Timer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets a loop's tasks finish for a while, cancels the rest, and ends when they have. It is no task itself. */
final class Dismissal {
    private final EventLoop loop;
    private final @Nullable Task<?> spared;
    private final Future<@Nullable Void> ended;
    private final Timer graceOver;
    private final ArrayDeque<Task<?>> awaited = new ArrayDeque<>();
    private boolean cancelled;

    private Dismissal(EventLoop loop, Duration grace, @Nullable Task<?> spared) {
        this.loop = loop;
        this.spared = spared;
        this.ended = loop.createFuture();
        this.graceOver = loop.scheduler().after(grace, this::cancelTheRest);
    }

    static Future<@Nullable Void> start(EventLoop loop, Duration grace, @Nullable Task<?> spared) {
        Dismissal dismissal = new Dismissal(loop, grace, spared);
        dismissal.ended.addWaiter(Waiter.running(null, () -> loop.scheduler().cancel(dismissal.graceOver)));
        dismissal.awaitNext();
        return dismissal.ended;
    }

    private List<Task<?>> others() {
        return loop.tasks.snapshot().stream().filter(task -> task != spared).toList();
    }

    private void awaitNext() {
        while (!awaited.isEmpty() && awaited.getFirst().isDone()) {
            awaited.removeFirst();
        }
        if (awaited.isEmpty() && !cancelled) {
            awaited.addAll(others());
        }
        if (awaited.isEmpty()) {
            ended.succeed(null);
        } else {
            awaited.getFirst().addWaiter(Waiter.running(null, this::awaitNext));
        }
    }

    /** Tasks that start after this are left alone: they may be the clean-up of these. */
    private void cancelTheRest() {
        cancelled = true;
        List<Task<?>> left = others();
        awaited.addAll(left);
        left.forEach(task -> task.cancel("the grace of cancelAll was over"));
    }
}
