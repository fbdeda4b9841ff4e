package io.asyncio.process;

import static io.asyncio.internal.pipe.Child.STDERR;
import static io.asyncio.internal.pipe.Child.STDIN;
import static io.asyncio.internal.pipe.Child.STDOUT;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.ErrorReport;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.TimerHandle;
import io.asyncio.internal.pipe.Child;
import io.asyncio.internal.pipe.KillCommand;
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
    private final Child child;
    private final SubprocessProtocol protocol;
    private final Variables variables;
    private final Map<Integer, StreamTransport> pipes = new TreeMap<>();
    private final EndOfRun endOfRun = new EndOfRun();
    private int openPipes;
    private boolean awaitingExit = true;
    private boolean closing;
    private boolean lost;
    private @Nullable Integer returnCode;
    private @Nullable Throwable failure;

    private ChildTransport(Scheduler scheduler, Child child, SubprocessProtocol protocol) {
        this.scheduler = scheduler;
        this.loop = Asyncio.getRunningLoop();
        this.child = child;
        this.protocol = protocol;
        this.variables = scheduler.copyVariables();
    }

    /** On the loop's thread: calls {@code connectionMade}. */
    static ChildTransport open(Scheduler scheduler, Child child, SubprocessProtocol protocol) {
        ChildTransport transport = new ChildTransport(scheduler, child, protocol);
        scheduler.countOutsideWaits(1);
        // Ahead of the pipes, so that it finds them still open at the end of a run.
        scheduler.resources().add(transport.endOfRun);
        child.pipes().forEach((fd, wire) -> transport.pipes.put(fd, wire.open(transport.new Relay(fd))));
        transport.openPipes = transport.pipes.size();
        transport.call("connectionMade", () -> protocol.connectionMade(transport));
        child.onExit(transport::exited);
        return transport;
    }

    @Override
    public long pid() {
        return child.process().pid();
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
        child.process().toHandle().destroy();
    }

    @Override
    public void kill() {
        scheduler.checkThread("SubprocessTransport.kill");
        child.kill();
    }

    @Override
    public Future<@Nullable Void> sendSignal(String signal) {
        scheduler.checkThread("SubprocessTransport.sendSignal");
        return KillCommand.send(loop, child.process(), signal);
    }

    @Override
    public void close() {
        scheduler.checkThread("SubprocessTransport.close");
        if (!closing) {
            closing = true;
            if (returnCode == null) {
                child.kill();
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
        return "process " + pid();
    }

    private void exited(int code) {
        if (awaitingExit) {
            stopAwaitingExit();
            returnCode = code;
            child.endInput();
            call("processExited", protocol::processExited);
            finishIfOver();
        }
    }

    private void stopAwaitingExit() {
        if (awaitingExit) {
            awaitingExit = false;
            scheduler.countOutsideWaits(-1);
            child.stopAwaitingExit();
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
                child.kill();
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
