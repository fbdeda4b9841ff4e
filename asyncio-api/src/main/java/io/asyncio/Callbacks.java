package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.StepTimer;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.internal.scheduler.Variables;
import org.jspecify.annotations.Nullable;

/** The jobs that run users' callbacks. */
final class Callbacks {
    private Callbacks() {}

    static <H extends Handle & StepTimer.Subject> void invoke(
            EventLoop loop, Action callback, Variables variables, H handle) {
        Scheduler scheduler = loop.scheduler();
        Variables previous = scheduler.enter(variables);
        scheduler.stepTimer().running(handle);
        try {
            callback.run();
        } catch (Throwable failure) {
            try {
                loop.callExceptionHandler(
                        ErrorReport.of("A callback failed", failure).withHandle(handle));
            } catch (OutOfMemoryError shortage) {
                Log.missed(failure);
            }
        } finally {
            scheduler.exit(previous);
        }
    }

    /** A lambda's own name says no more than which class it is in. */
    private static String describe(Action callback, @Nullable StackTraceElement scheduledAt) {
        return "A callback from "
                + (scheduledAt != null
                        ? scheduledAt
                        : callback.getClass().getNestHost().getName());
    }

    static sealed class Soon extends Job implements Handle, StepTimer.Subject {
        final EventLoop loop;
        private final Action callback;
        private final Variables variables;
        private final @Nullable StackTraceElement scheduledAt;

        Soon(EventLoop loop, Action callback, Variables variables) {
            this(loop, callback, variables, loop.usersLineIfDebug());
        }

        private Soon(EventLoop loop, Action callback, Variables variables, @Nullable StackTraceElement scheduledAt) {
            this.loop = loop;
            this.callback = requireNonNull(callback, "callback");
            this.variables = variables;
            this.scheduledAt = scheduledAt;
        }

        @Override
        protected void run() {
            invoke(loop, callback, variables, this);
        }

        @Override
        public void cancel() {
            loop.scheduler().checkThread("Handle.cancel");
            skip();
        }

        @Override
        public Context context() {
            return new Context(variables);
        }

        @Override
        public String describeStep() {
            return describe(callback, scheduledAt);
        }

        @Override
        public String toString() {
            return "Handle[" + callback + "]";
        }
    }

    /**
     * Once cancel has returned, the callback has either run to its end or never will. Only for another loop, which must
     * not block on this one, may it still be running.
     */
    static final class Threadsafe extends Soon {
        private volatile boolean withdrawn;

        Threadsafe(EventLoop loop, Action callback, Variables variables) {
            super(loop, callback, variables);
        }

        @Override
        protected synchronized void run() {
            if (!withdrawn) {
                super.run();
            }
        }

        @Override
        public void cancel() {
            withdrawn = true;
            // A task that the callback starts eagerly has another thread, and would wait for the monitor for ever.
            if (Scheduler.running() != null || loop.scheduler().isHeldHere()) {
                skip();
                return;
            }
            synchronized (this) {
                skip();
            }
        }
    }

    /** One call of {@code addDoneCallback}. A connection's handler has one for life, so its handle is made only to run it. */
    static final class OnDone<T extends @Nullable Object> extends Waiter {
        final DoneCallback<T> callback;
        private final Future<T> future;
        private final Variables variables;
        private final @Nullable StackTraceElement scheduledAt;

        OnDone(Future<T> future, DoneCallback<T> callback, Variables variables) {
            this.future = future;
            this.callback = requireNonNull(callback, "callback");
            this.variables = variables;
            this.scheduledAt = future.loop.usersLineIfDebug();
        }

        @Override
        protected void run() {
            new Soon(future.loop, () -> callback.onDone(future), variables, scheduledAt).run();
        }
    }

    static final class Timed extends Timer implements TimerHandle, StepTimer.Subject {
        private final EventLoop loop;
        private final Action callback;
        private final Variables variables;
        private final @Nullable StackTraceElement scheduledAt;

        Timed(EventLoop loop, long deadline, Action callback, Variables variables) {
            super(deadline);
            this.loop = loop;
            this.callback = requireNonNull(callback, "callback");
            this.variables = variables;
            this.scheduledAt = loop.usersLineIfDebug();
        }

        @Override
        protected void run() {
            invoke(loop, callback, variables, this);
        }

        @Override
        public void cancel() {
            loop.scheduler().checkThread("TimerHandle.cancel");
            loop.scheduler().cancel(this);
        }

        @Override
        public Context context() {
            return new Context(variables);
        }

        @Override
        public LoopTime when() {
            return new LoopTime(deadline);
        }

        @Override
        public String describeStep() {
            return describe(callback, scheduledAt);
        }

        @Override
        public String toString() {
            return "TimerHandle[" + callback + " at " + when() + "]";
        }
    }
}
