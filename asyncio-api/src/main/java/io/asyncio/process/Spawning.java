package io.asyncio.process;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.internal.connect.Opening;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.pipe.Child;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.ProtocolFactory;
import java.util.ArrayDeque;

/** A child that is being started, off the loop. One that nobody can take any more is killed. */
final class Spawning<P extends SubprocessProtocol> extends Opening<SubprocessConnection<P>> {
    private final ProtocolFactory<P> factory;
    private final ProcessBuilder builder;

    private Spawning(Scheduler scheduler, ProtocolFactory<P> factory, ProcessBuilder builder) {
        super(scheduler);
        this.factory = requireNonNull(factory, "factory");
        this.builder = builder;
    }

    static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> start(
            ProtocolFactory<P> factory, ProcessBuilder builder) {
        return Asyncio.wrapFuture(new Spawning<>(PipeStreams.scheduler(), factory, builder).start());
    }

    @Override
    protected void begin() throws Exception {
        P protocol = create(factory);
        Child.prepare(scheduler, builder);
        then(scheduler.local(Starts.class, Starts::new).next(), turn -> launch(protocol));
    }

    private void launch(P protocol) {
        Launch launch = new Launch();
        Pools.startThread("asyncio-subprocess", launch::run);
        scheduler.resources().add(launch);
        scheduler.countOutsideWaits(1);
        then(launch, child -> {
            try {
                deliver(new SubprocessConnection<>(ChildTransport.open(scheduler, child, protocol), protocol));
            } catch (Throwable failure) {
                launch.resultDropped(child);
                throw failure;
            }
        });
    }

    @Override
    public void resultDropped(SubprocessConnection<P> connection) {
        connection.transport().close();
    }

    /** One launch in each pass. Starting its thread takes the loop about a millisecond while other children start. */
    private static final class Starts {
        private final Scheduler scheduler;
        private final ArrayDeque<Operation<Boolean>> waiting = new ArrayDeque<>();

        Starts(Scheduler scheduler) {
            this.scheduler = scheduler;
        }

        Operation<Boolean> next() {
            Operation<Boolean> turn = new Operation<>();
            if (waiting.isEmpty()) {
                scheduler.soon(this::giveOne);
            }
            waiting.add(turn);
            return turn;
        }

        private void giveOne() {
            while (!waiting.remove().complete(true) && !waiting.isEmpty()) {
                // That one was cancelled.
            }
            if (!waiting.isEmpty()) {
                scheduler.soon(this::giveOne);
            }
        }
    }

    /** The blocking part. It cannot be given up, so the end of a run waits for it, in order to kill its child. */
    private final class Launch extends Operation<Child> implements Resources.Resource {
        void run() {
            Child child;
            try {
                child = Child.start(scheduler, builder);
            } catch (Throwable failure) {
                scheduler.submit(Job.of(() -> over(() -> completeExceptionally(failure))));
                return;
            }
            scheduler.submitOrElse(() -> over(() -> deliver(child)), () -> resultDropped(child));
            child.awaitExit();
        }

        private void over(Runnable tell) {
            tell.run();
            // Behind the step that takes the child, so that the loop never seems to wait for nothing.
            scheduler.soon(() -> {
                scheduler.countOutsideWaits(-1);
                scheduler.resources().remove(this);
            });
        }

        @Override
        public void resultDropped(Child child) {
            child.abandon();
        }

        @Override
        public void close() {
            // It ends by itself.
        }

        @Override
        public void terminate(String reason) {
            // A child that comes now finds the loop closed. One that has come is not taken any more.
            thenAccept(this::resultDropped);
        }
    }
}
