package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.Timer;
import io.asyncio.internal.runtime.Variables;

/** The jobs that run users' callbacks. */
final class Callbacks {
    private Callbacks() {}

    static void invoke(EventLoop loop, Action callback, Variables variables, Handle handle) {
        Scheduler scheduler = loop.scheduler();
        Variables previous = scheduler.enter(variables);
        try {
            callback.run();
        } catch (Throwable failure) {
            loop.callExceptionHandler(
                    ErrorReport.of("A callback failed", failure).withHandle(handle));
        } finally {
            scheduler.exit(previous);
        }
    }

    static sealed class Soon extends Job implements Handle {
        final EventLoop loop;
        private final Action callback;
        private final Variables variables;

        Soon(EventLoop loop, Action callback, Variables variables) {
            this.loop = loop;
            this.callback = requireNonNull(callback, "callback");
            this.variables = variables;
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
        public String toString() {
            return "Handle[" + callback + "]";
        }
    }

    /** Once cancel has returned, on whatever thread, the callback has either run to its end or never will. */
    static final class Threadsafe extends Soon {
        Threadsafe(EventLoop loop, Action callback, Variables variables) {
            super(loop, callback, variables);
        }

        @Override
        protected synchronized void run() {
            if (!isCancelled()) {
                super.run();
            }
        }

        @Override
        public void cancel() {
            // A task that the callback starts eagerly has another thread, and would wait for the monitor for ever.
            if (loop.scheduler().isHeldHere()) {
                skip();
                return;
            }
            synchronized (this) {
                skip();
            }
        }
    }

    static final class Timed extends Timer implements TimerHandle {
        private final EventLoop loop;
        private final Action callback;
        private final Variables variables;

        Timed(EventLoop loop, long deadline, Action callback, Variables variables) {
            super(deadline);
            this.loop = loop;
            this.callback = requireNonNull(callback, "callback");
            this.variables = variables;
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
        public String toString() {
            return "TimerHandle[" + callback + " at " + when() + "]";
        }
    }
}
