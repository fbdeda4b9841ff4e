package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.scheduler.Job;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Gives a sequence to one {@link Flow.Subscriber}, from a task. Its subscription may be used on any thread. */
final class FlowOutlet<T> implements Flow.Subscription {
    private final EventLoop loop;
    private final AtomicLong demand = new AtomicLong();
    private final WaitingLine emitters = new WaitingLine(this::needNotWait);

    /** Null once it has cancelled, failed or had its last signal. */
    private volatile Flow.@Nullable Subscriber<? super T> subscriber;

    private volatile @Nullable IllegalArgumentException misuse;
    private @Nullable Task<?> task;
    private boolean taskCancelled;
    private long sent;

    private FlowOutlet(EventLoop loop, Flow.Subscriber<? super T> subscriber) {
        this.loop = loop;
        this.subscriber = subscriber;
    }

    static <T> void serve(AsyncSequence<T> source, EventLoop loop, Flow.Subscriber<? super T> subscriber) {
        FlowOutlet<T> outlet = new FlowOutlet<>(loop, requireNonNull(subscriber, "subscriber"));
        TaskOptions options = TaskOptions.DEFAULT.withContext(Context.copyCurrent());
        subscriber.onSubscribe(outlet);
        try {
            Export.later(loop, () -> outlet.start(source, options))
                    .whenComplete((none, failure) -> outlet.finish(failure));
        } catch (IllegalStateException closed) {
            outlet.finish(closed);
        }
    }

    private Task<@Nullable Void> start(AsyncSequence<T> source, TaskOptions options) {
        Task<@Nullable Void> started = loop.createTask(() -> source.forEach(this::emit), options);
        task = started;
        if (subscriber == null || misuse != null) {
            started.cancel();
        }
        return started;
    }

    private void emit(T item) {
        Sequences.checkItem(item);
        Sequences.giveWayAfter(++sent);
        emitters.await("emit");
        Flow.Subscriber<? super T> target = subscriber;
        if (target == null || misuse != null) {
            throw new CancelledError("the subscription is over");
        }
        demand.updateAndGet(wanted -> wanted == Long.MAX_VALUE ? wanted : wanted - 1);
        try {
            target.onNext(item);
        } catch (RuntimeException | Error broken) {
            subscriber = null;
            throw broken;
        }
    }

    private boolean needNotWait() {
        return demand.get() > 0 || subscriber == null || misuse != null;
    }

    private void finish(@Nullable Throwable failure) {
        Flow.Subscriber<? super T> target = subscriber;
        Throwable cause = failure instanceof CancellationException && misuse != null ? misuse : failure;
        subscriber = null;
        try {
            if (target != null && cause != null) {
                target.onError(cause);
            } else if (target != null) {
                target.onComplete();
            } else if (failure != null && !(failure instanceof CancellationException)) {
                report("A published sequence failed, and has no subscriber to tell", failure);
            }
        } catch (RuntimeException | Error broken) {
            report("The subscriber of a sequence failed", broken);
        }
    }

    private void report(String message, Throwable failure) {
        loop.scheduler().runOrSubmit(() -> loop.scheduler().report(message, failure));
    }

    @Override
    public void request(long count) {
        if (count <= 0) {
            misuse = new IllegalArgumentException("A request must be for 1 item or more, not " + count + " (rule 3.9)");
            stop();
        } else if (demand.getAndUpdate(wanted -> wanted + count < 0 ? Long.MAX_VALUE : wanted + count) == 0) {
            onLoop(emitters::announce);
        }
    }

    @Override
    public void cancel() {
        subscriber = null;
        stop();
    }

    private void stop() {
        onLoop(() -> {
            if (task != null && !taskCancelled) {
                taskCancelled = true;
                task.cancel();
            }
        });
    }

    private void onLoop(Runnable work) {
        if (loop.scheduler().isHeldHere()) {
            work.run();
        } else {
            loop.scheduler().submit(Job.of(work));
        }
    }
}
