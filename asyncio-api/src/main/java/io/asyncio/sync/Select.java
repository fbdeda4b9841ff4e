package io.asyncio.sync;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.Action;
import io.asyncio.AsyncSequence.Sink;
import io.asyncio.Asyncio;
import io.asyncio.Awaitable;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.LoopTime;
import io.asyncio.Step;
import io.asyncio.TimerHandle;
import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.internal.scheduler.TaskThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits for whichever of several things comes first, and acts on that one alone. It starts no task.
 *
 * <pre>{@code
 * String what = new Select<String>()
 *         .onSet(stop, () -> "stopped")
 *         .onGet(jobs, job -> "did " + job)
 *         .onTimeout(ofSeconds(30), () -> "idle")
 *         .await();
 * }</pre>
 *
 * <p>Of the branches that are ready, the one that was added first runs. A branch with no value gives null. A select can
 * be awaited again and again, and its timeouts start afresh each time.
 *
 * @param <R> the value of its branches
 */
public final class Select<R extends @Nullable Object> implements Awaitable<R> {
    /** A branch during one wait. */
    private abstract class Branch {
        abstract boolean isReady();

        /** Returns a future that is done when it is worth another look. */
        abstract Future<?> watch();

        void unwatch() {}

        /** Takes what the branch is about, and returns the rest of its work. */
        abstract Awaitable<? extends R> claim();

        /** The choice is made, or the task cancelled. */
        void leave() {}
    }

    private final List<Supplier<Branch>> branches = new ArrayList<>();

    /** One with no branch yet. */
    public Select() {}

    /**
     * Ready when {@code queue} has an item, which it takes for {@code step}. It is also ready when the queue is shut
     * down and empty, and then throws {@link QueueShutDownException}.
     */
    @CheckReturnValue
    public <T> Select<R> onGet(AsyncQueue<T> queue, Step<? super T, ? extends R> step) {
        requireNonNull(step, "step");
        return add(() -> new InLine(queue.binding, queue.getters) {
            @Override
            boolean isReady() {
                return queue.canAnswer();
            }

            @Override
            Awaitable<? extends R> claim() {
                woken = false;
                T item = queue.getNowait();
                return () -> step.apply(item);
            }

            @Override
            void leave() {
                if (woken) {
                    queue.offerToNext();
                }
            }
        });
    }

    /**
     * As {@link #onGet(AsyncQueue, Step)}, for a block with no value.
     *
     * @param none leave it out. It makes this the last choice for a lambda that could have a value.
     */
    @CheckReturnValue
    public <T> Select<R> onGet(AsyncQueue<T> queue, Sink<? super T> step, Void... none) {
        return onGet(queue, givingNull(step));
    }

    /** Ready when {@code event} is set, or has been during the wait. */
    @CheckReturnValue
    public Select<R> onSet(AsyncEvent event, Awaitable<? extends R> body) {
        requireNonNull(body, "body");
        return add(() -> new InLine(event.binding, event.waiters) {
            @Override
            boolean isReady() {
                return woken || event.isSet();
            }

            @Override
            Awaitable<? extends R> claim() {
                return body;
            }
        });
    }

    /** As {@link #onSet(AsyncEvent, Awaitable)}, for a body with no value. */
    @CheckReturnValue
    public Select<R> onSet(AsyncEvent event, Action body) {
        return onSet(event, givingNull(body));
    }

    /** Ready when {@code future} is done. It gives {@code step} the result, or throws the exception. It never cancels it. */
    @CheckReturnValue
    public <T extends @Nullable Object> Select<R> onDone(Future<T> future, Step<? super T, ? extends R> step) {
        requireNonNull(step, "step");
        return add(() -> new Branch() {
            @Override
            boolean isReady() {
                return future.isDone();
            }

            @Override
            Future<?> watch() {
                return future;
            }

            @Override
            Awaitable<? extends R> claim() {
                return () -> step.apply(future.await());
            }
        });
    }

    /**
     * As {@link #onDone(Future, Step)}, for a block with no value.
     *
     * @param none leave it out. It makes this the last choice for a lambda that could have a value.
     */
    @CheckReturnValue
    public <T extends @Nullable Object> Select<R> onDone(Future<T> future, Sink<? super T> step, Void... none) {
        return onDone(future, givingNull(step));
    }

    /** Ready once {@code delay} has passed since {@link #await} was called. With zero, the select does not suspend. */
    @CheckReturnValue
    public Select<R> onTimeout(Duration delay, Awaitable<? extends R> body) {
        requireNonNull(delay, "delay");
        requireNonNull(body, "body");
        return add(() -> new Branch() {
            private final EventLoop loop = Asyncio.getRunningLoop();
            private final LoopTime deadline = loop.time().plus(delay);
            private @Nullable TimerHandle timer;

            @Override
            boolean isReady() {
                return !loop.time().isBefore(deadline);
            }

            @Override
            Future<?> watch() {
                Future<Boolean> alarm = loop.createFuture();
                timer = loop.callAt(deadline, () -> alarm.setResult(true));
                return alarm;
            }

            @Override
            void unwatch() {
                if (timer != null) {
                    timer.cancel();
                }
            }

            @Override
            Awaitable<? extends R> claim() {
                return body;
            }
        });
    }

    /** As {@link #onTimeout(Duration, Awaitable)}, for a body with no value. */
    @CheckReturnValue
    public Select<R> onTimeout(Duration delay, Action body) {
        return onTimeout(delay, givingNull(body));
    }

    /**
     * Suspends until a branch is ready, runs it in the calling task, and returns its value. A cancellation during the
     * wait has taken nothing, and cancels no future.
     */
    @Override
    public R await() throws Exception {
        TaskThread.require("Select.await");
        if (branches.isEmpty()) {
            throw new IllegalStateException("This Select has no branch, and would wait for ever; add one with onGet");
        }
        List<Branch> all = new ArrayList<>(branches.size());
        branches.forEach(branch -> all.add(branch.get()));
        Awaitable<? extends R> rest;
        try {
            rest = awaitReady(all).claim();
        } finally {
            all.forEach(Branch::leave);
        }
        return rest.await();
    }

    private Branch awaitReady(List<Branch> all) {
        while (true) {
            for (Branch branch : all) {
                if (branch.isReady()) {
                    return branch;
                }
            }
            try {
                List<Future<?>> changes = new ArrayList<>(all.size());
                all.forEach(branch -> changes.add(branch.watch()));
                Asyncio.waitAny(changes);
            } finally {
                all.forEach(Branch::unwatch);
            }
        }
    }

    private Select<R> add(Supplier<Branch> branch) {
        branches.add(branch);
        return this;
    }

    @SuppressWarnings("NullAway") // The class says so.
    private <T extends @Nullable Object> Step<T, R> givingNull(Sink<? super T> step) {
        requireNonNull(step, "step");
        return argument -> {
            step.emit(argument);
            return null;
        };
    }

    private Awaitable<R> givingNull(Action body) {
        requireNonNull(body, "body");
        Step<Action, R> step = this.<Action>givingNull(Action::run);
        return () -> step.apply(body);
    }

    /** A branch that waits in line with the tasks that wait for the same thing. */
    private abstract class InLine extends Branch {
        private final Waiters line;
        private Waiters.@Nullable Ticket ticket;
        boolean woken;

        InLine(LoopBinding binding, Waiters line) {
            binding.checkInTask("Select.await");
            this.line = line;
        }

        @Override
        Future<?> watch() {
            ticket = line.add();
            return ticket;
        }

        @Override
        void unwatch() {
            if (ticket != null) {
                woken = ticket.wasWoken();
                line.remove(ticket);
            }
        }
    }
}
