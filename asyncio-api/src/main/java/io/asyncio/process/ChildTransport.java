package io.asyncio.process;

import static io.asyncio.internal.pipe.ChildPipes.STDERR;
import static io.asyncio.internal.pipe.ChildPipes.STDIN;
import static io.asyncio.internal.pipe.ChildPipes.STDOUT;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.ErrorReport;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.TimerHandle;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.pipe.ChildPipes;
import io.asyncio.internal.pipe.KillCommand;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A running child. Each pipe is a {@link StreamTransport} whose callbacks are passed on to the one protocol. Signals go
 * through the child's {@link ProcessHandle}, because {@link Process#destroy} also closes the pipes.
 */
final class ChildTransport implements SubprocessTransport {
    private final Scheduler scheduler;
    private final EventLoop loop;
    private final Process child;
    private final ChildPipes wires;
    private final SubprocessProtocol protocol;
    private final Variables variables;
    private final Map<Integer, StreamTransport> pipes = new TreeMap<>();
    private final EndOfRun endOfRun = new EndOfRun();
    private final Thread exitWatcher;
    private int openPipes;
    private boolean awaitingExit = true;
    private boolean closing;
    private boolean lost;
    private @Nullable Integer returnCode;
    private @Nullable Throwable failure;

    private ChildTransport(Scheduler scheduler, Process child, ChildPipes wires, SubprocessProtocol protocol) {
        this.scheduler = scheduler;
        this.loop = Asyncio.getRunningLoop();
        this.child = child;
        this.wires = wires;
        this.protocol = protocol;
        this.variables = scheduler.copyVariables();
        this.exitWatcher = Pools.startThread("asyncio-subprocess-exit", this::watchForExit);
    }

    /** On the loop's thread: calls {@code connectionMade}. */
    static ChildTransport open(Scheduler scheduler, Process child, ChildPipes wires, SubprocessProtocol protocol) {
        ChildTransport transport = new ChildTransport(scheduler, child, wires, protocol);
        scheduler.countOutsideWaits(1);
        // Ahead of the pipes, so that it finds them still open at the end of a run.
        scheduler.resources().add(transport.endOfRun);
        wires.byDescriptor.forEach((fd, wire) -> transport.pipes.put(fd, wire.open(transport.new Relay(fd))));
        transport.openPipes = transport.pipes.size();
        transport.call("connectionMade", () -> protocol.connectionMade(transport));
        return transport;
    }

    @Override
    public long pid() {
        return child.pid();
    }

    @Override
    public @Nullable Integer returnCode() {
        return returnCode;
    }

    @Override
    public @Nullable Transport pipeTransport(int fd) {
        return pipes.get(fd);
    }

    @Override
    public void terminate() {
        scheduler.checkThread("SubprocessTransport.terminate");
        child.toHandle().destroy();
    }

    @Override
    public void kill() {
        scheduler.checkThread("SubprocessTransport.kill");
        child.toHandle().destroyForcibly();
    }

    @Override
    public Future<@Nullable Void> sendSignal(String signal) {
        scheduler.checkThread("SubprocessTransport.sendSignal");
        return KillCommand.send(loop, child, signal);
    }

    @Override
    public void close() {
        scheduler.checkThread("SubprocessTransport.close");
        if (!closing) {
            closing = true;
            if (returnCode == null) {
                child.toHandle().destroyForcibly();
            }
            pipes.values().forEach(Transport::abort);
        }
    }

    @Override
    public boolean isClosing() {
        return closing || lost;
    }

    @Override
    public String toString() {
        return "process " + child.pid();
    }

    private void watchForExit() {
        try {
            int code = child.waitFor();
            scheduler.submit(Job.of(() -> exited(code)));
        } catch (InterruptedException leftRunning) {
            // The run has ended without it.
        }
    }

    private void exited(int code) {
        if (awaitingExit) {
            stopAwaitingExit();
            returnCode = code;
            wires.childExited();
            call("processExited", protocol::processExited);
            finishIfOver();
        }
    }

    private void stopAwaitingExit() {
        if (awaitingExit) {
            awaitingExit = false;
            scheduler.countOutsideWaits(-1);
            exitWatcher.interrupt();
        }
    }

    private void finishIfOver() {
        if (!awaitingExit && openPipes == 0 && !lost) {
            lost = true;
            endOfRun.stopWatching();
            call("connectionLost", () -> protocol.connectionLost(failure));
            scheduler.resources().remove(endOfRun);
        }
    }

    private void call(String name, Action callback) {
        Variables previous = scheduler.enter(variables);
        try {
            callback.run();
        } catch (Throwable thrown) {
            String message = protocol.getClass().getName() + "." + name + " failed on " + this;
            loop.callExceptionHandler(new ErrorReport(message, thrown, null, null, protocol, null));
            failure = failure != null ? failure : thrown;
            close();
        } finally {
            scheduler.exit(previous);
        }
    }

    /** The protocol of one pipe. */
    private final class Relay implements Protocol {
        private final int fd;

        Relay(int fd) {
            this.fd = fd;
        }

        @Override
        public void dataReceived(byte[] data) {
            call("pipeDataReceived", () -> protocol.pipeDataReceived(fd, data));
        }

        @Override
        public void pauseWriting() {
            call("pauseWriting", protocol::pauseWriting);
        }

        @Override
        public void resumeWriting() {
            call("resumeWriting", protocol::resumeWriting);
        }

        @Override
        public void connectionLost(@Nullable Throwable cause) {
            call("pipeConnectionLost", () -> protocol.pipeConnectionLost(fd, cause));
            openPipes--;
            finishIfOver();
        }
    }

    /** A child whose output nobody can read any more is killed. Any other gets the rest of its input, and lives on. */
    private final class EndOfRun implements Resources.Resource {
        private static final Duration PATIENCE = ConnectOptions.DEFAULT.stallTimeout();

        private @Nullable TimerHandle stallCheck;

        @Override
        public void close() {
            StreamTransport stdin = pipes.get(STDIN);
            if (isBeingRead(STDOUT) || isBeingRead(STDERR)) {
                ChildTransport.this.close();
            } else if (!closing) {
                stopAwaitingExit();
                if (stdin != null) {
                    watchForStall(stdin);
                }
                finishIfOver();
            }
        }

        @Override
        public void terminate(String reason) {
            if (returnCode == null && (isBeingRead(STDOUT) || isBeingRead(STDERR))) {
                child.toHandle().destroyForcibly();
            }
            stopAwaitingExit();
            pipes.values().forEach(pipe -> pipe.terminate(reason));
            finishIfOver();
        }

        private boolean isBeingRead(int fd) {
            Transport pipe = pipes.get(fd);
            return pipe != null && !pipe.isClosing();
        }

        private void watchForStall(StreamTransport stdin) {
            long unsent = stdin.writeBufferSize();
            stallCheck = loop.callLater(PATIENCE, () -> {
                if (stdin.writeBufferSize() == unsent) {
                    stdin.terminate("the run has ended, and the child took nothing for " + PATIENCE);
                } else {
                    watchForStall(stdin);
                }
            });
        }

        void stopWatching() {
            if (stallCheck != null) {
                stallCheck.cancel();
            }
        }
    }
}
