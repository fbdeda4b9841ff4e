package io.asyncio.process;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.internal.connect.Opening;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.pipe.ChildPipes;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.ProtocolFactory;

/** A child that is being started, off the loop. One that nobody can take any more is killed. */
final class Spawning<P extends SubprocessProtocol> extends Opening<SubprocessConnection<P>> {
    private final ProtocolFactory<P> factory;
    private final ProcessBuilder builder;
    private final ChildPipes pipes;
    private boolean launching;

    private Spawning(Scheduler scheduler, ProtocolFactory<P> factory, ProcessBuilder builder) {
        super(scheduler);
        this.factory = requireNonNull(factory, "factory");
        this.builder = builder;
        this.pipes = new ChildPipes(scheduler, builder);
    }

    static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> start(
            ProtocolFactory<P> factory, ProcessBuilder builder) {
        return Asyncio.wrapFuture(new Spawning<>(PipeStreams.scheduler(), factory, builder).start());
    }

    @Override
    protected void begin() throws Exception {
        P protocol = create(factory);
        Launch launch = new Launch();
        Pools.startThread("asyncio-subprocess", launch::run);
        launching = true;
        scheduler.resources().add(launch);
        scheduler.countOutsideWaits(1);
        then(launch, child -> {
            try {
                deliver(new SubprocessConnection<>(ChildTransport.open(scheduler, child, pipes, protocol), protocol));
            } catch (Throwable noThread) {
                launch.resultDropped(child);
                throw noThread;
            }
        });
    }

    @Override
    protected void abandon() {
        if (!launching) {
            pipes.abandon();
        }
    }

    @Override
    public void resultDropped(SubprocessConnection<P> connection) {
        connection.transport().close();
    }

    /** The blocking part. It cannot be given up, so the end of a run waits for it, in order to kill its child. */
    private final class Launch extends Operation<Process> implements Resources.Resource {
        void run() {
            try {
                Process child = pipes.startChild(builder);
                scheduler.submitOrElse(() -> over(() -> deliver(child)), () -> resultDropped(child));
            } catch (Throwable failure) {
                scheduler.submitOrElse(() -> over(() -> completeExceptionally(failure)), pipes::abandon);
            }
        }

        private void over(Runnable tell) {
            launching = false;
            tell.run();
            // Behind the step that takes the child, so that the loop never seems to wait for nothing.
            scheduler.soon(() -> {
                if (isCompletedExceptionally()) {
                    pipes.abandon();
                }
                scheduler.countOutsideWaits(-1);
                scheduler.resources().remove(this);
            });
        }

        @Override
        public void resultDropped(Process child) {
            child.toHandle().destroyForcibly();
            pipes.abandon();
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
