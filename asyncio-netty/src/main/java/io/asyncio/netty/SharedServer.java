package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.CancelledError;
import io.asyncio.internal.runtime.Failures;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.TaskThread;
import io.asyncio.net.Server;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A group's server: it carries each call to the loop where the listener lives. */
final class SharedServer implements Server {
    private final NettyLoop home;
    private final Server server;

    SharedServer(NettyLoop home, Server server) {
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
            awaitAtHome("serveForever", server::serveForever);
        } catch (CancelledError cancellation) {
            // The cancellation reaches the home loop later, and the port must be free when this ends.
            close();
            closeClients();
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
     * Waits for the call, so that a closed server's port is free on return. A loop of the same group may do so too: the
     * home loop never waits for another.
     */
    private void atHome(Runnable call) {
        Scheduler scheduler = home.io.scheduler();
        if (scheduler.isHeldHere()) {
            call.run();
            return;
        }
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        boolean submitted = scheduler.submit(new Job() {
            @Override
            protected void run() {
                try {
                    call.run();
                    done.complete(true);
                } catch (RuntimeException misuse) {
                    done.completeExceptionally(misuse);
                }
            }

            @Override
            protected void dropped() {
                done.complete(false);
            }
        });
        try {
            if (submitted) {
                done.join();
            }
        } catch (CompletionException wrapped) {
            throw Failures.rethrow(requireNonNull(wrapped.getCause()));
        }
    }

    /** Returns at once if the group is closed, for then so are the server and its clients. */
    private void awaitAtHome(String method, Action call) {
        TaskThread.require("Server." + method);
        CompletableFuture<?> done;
        try {
            done = Asyncio.runCoroutineThreadsafe(call, home);
        } catch (IllegalStateException closed) {
            return;
        }
        Asyncio.wrapFuture(done).join();
    }

    @Override
    public String toString() {
        return server.toString();
    }
}
