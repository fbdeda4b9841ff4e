package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.CancelledError;
import io.asyncio.internal.connect.SocketServer;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.net.Server;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A group's server: it carries each call to the loop where the listener lives. */
final class SharedServer implements Server {
    private final NettyLoopGroup group;
    private final NettyLoop home;
    private final SocketServer server;

    SharedServer(NettyLoopGroup group, NettyLoop home, SocketServer server) {
        this.group = group;
        this.home = home;
        this.server = server;
    }

    @Override
    public List<SocketAddress> addresses() {
        return server.addresses();
    }

    @Override
    public int port() {
        return server.port();
    }

    @Override
    public boolean isServing() {
        return server.isServing();
    }

    @Override
    public void startServing() {
        atHome(server::startServing);
    }

    @Override
    public void serveForever() {
        try {
            if (awaitAtHome("serveForever", server::serveForever)) {
                return;
            }
        } catch (CancelledError cancellation) {
            // The cancellation reaches the home loop later, and the port must be free when this ends.
            Asyncio.wrapFuture(submit(server::stop)).join();
            throw cancellation;
        }
        throw new CancelledError("the group of the " + server + " was closed");
    }

    @Override
    public void close() {
        atHome(server::close);
    }

    @Override
    public void closeClients() {
        atHome(server::closeClients);
    }

    @Override
    public void abortClients() {
        atHome(server::abortClients);
    }

    @Override
    public void waitClosed() {
        awaitAtHome("waitClosed", server::waitClosed);
    }

    @Override
    public void shutdown(Duration grace) {
        awaitAtHome("shutdown", () -> server.shutdown(grace));
    }

    /**
     * Any other thread waits for the call, so that a closed server's port is free on return. Another loop does not: the
     * home loop might be waiting for it.
     */
    private void atHome(Runnable call) {
        Scheduler scheduler = home.backend.scheduler();
        if (scheduler.isHeldHere()) {
            call.run();
            return;
        }
        if (Scheduler.running() != null) {
            scheduler.submit(Job.of(call));
            return;
        }
        try {
            submit(call).join();
        } catch (CompletionException wrapped) {
            throw Failures.rethrow(requireNonNull(wrapped.getCause()));
        }
    }

    /** Done when the call is, or the home loop has closed. */
    private CompletableFuture<Boolean> submit(Runnable call) {
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> done = reached.thenApply(open -> {
            if (open) {
                call.run();
            }
            return open;
        });
        home.backend.scheduler().submitOrElse(() -> reached.complete(true), () -> reached.complete(false));
        return done.copy();
    }

    /** Returns false if the group is closed, for then so are the server and its clients. */
    private boolean awaitAtHome(String method, Action call) {
        TaskThread.require("Server." + method);
        CompletableFuture<?> done;
        try {
            done = Asyncio.runCoroutineThreadsafe(call, home);
        } catch (IllegalStateException closed) {
            group.checkAlive();
            return false;
        }
        try {
            Asyncio.wrapFuture(done).join();
        } catch (CancellationException homeClosed) {
            group.checkAlive();
            return false;
        } catch (CancelledError cancellation) {
            group.checkAlive();
            throw cancellation;
        }
        group.checkAlive();
        return true;
    }

    @Override
    public String toString() {
        return server.toString();
    }
}
