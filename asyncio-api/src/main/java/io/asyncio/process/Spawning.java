package io.asyncio.process;

import static java.util.Objects.requireNonNull;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Pools;
import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.ProtocolFactory;

/** The future of a child that is being started, off the loop. A child that nobody can take any more is killed. */
final class Spawning<P extends SubprocessProtocol> extends Future<SubprocessConnection<P>>
        implements Resources.Resource {
    private final Scheduler scheduler;
    private final ProcessBuilder builder;
    private final ChildPipes pipes;
    private final Variables variables;

    private Spawning(Scheduler scheduler, ProcessBuilder builder) {
        super((EventLoop) scheduler.loop());
        this.scheduler = scheduler;
        this.builder = builder;
        this.pipes = new ChildPipes(scheduler, builder);
        this.variables = scheduler.copyVariables();
    }

    static <P extends SubprocessProtocol> Future<SubprocessConnection<P>> start(
            ProtocolFactory<P> factory, ProcessBuilder builder) {
        requireNonNull(factory, "factory");
        Spawning<P> spawning = new Spawning<>(PipeStreams.scheduler(), builder);
        spawning.loop().callSoon(() -> spawning.begin(factory));
        spawning.scheduler.resources().add(spawning);
        spawning.scheduler.countOutsideWaits(1);
        return spawning;
    }

    private void begin(ProtocolFactory<P> factory) {
        if (isDone()) {
            end();
            return;
        }
        try {
            P protocol = requireNonNull(factory.create(), "The protocol factory returned null");
            Pools.startThread("asyncio-subprocess", () -> spawn(protocol));
        } catch (Throwable failure) {
            failed(failure);
        }
    }

    /** On a thread of its own. */
    private void spawn(P protocol) {
        try {
            new Handover(pipes.startChild(builder), protocol).submit();
        } catch (Throwable failure) {
            scheduler.submit(Job.of(() -> failed(failure)));
        }
    }

    private void failed(Throwable failure) {
        pipes.abandon();
        trySetException(failure);
        end();
    }

    private void end() {
        scheduler.countOutsideWaits(-1);
        scheduler.resources().remove(this);
    }

    @Override
    protected void resultDropped(SubprocessConnection<P> connection) {
        connection.transport().close();
    }

    @Override
    public void close() {
        cancel();
    }

    @Override
    public void terminate(String reason) {
        cancel(reason);
        pipes.abandon();
    }

    /** Hands the child to the loop. */
    private final class Handover extends Job {
        private final Process child;
        private final P protocol;

        Handover(Process child, P protocol) {
            this.child = child;
            this.protocol = protocol;
        }

        void submit() {
            if (!scheduler.submit(this)) {
                dropped();
            }
        }

        @Override
        protected void run() {
            if (isDone()) {
                dropped();
                pipes.abandon();
            } else {
                connect();
            }
            end();
        }

        private void connect() {
            Variables previous = scheduler.enter(variables);
            try {
                var connection =
                        new SubprocessConnection<>(ChildTransport.open(scheduler, child, pipes, protocol), protocol);
                if (!trySetResult(connection)) {
                    resultDropped(connection);
                }
            } catch (Throwable noThread) {
                dropped();
                pipes.abandon();
                trySetException(noThread);
            } finally {
                scheduler.exit(previous);
            }
        }

        @Override
        protected void dropped() {
            child.toHandle().destroyForcibly();
        }
    }
}
