package io.asyncio.internal.transport;

import io.asyncio.Asyncio;
import io.asyncio.CancelledError;
import io.asyncio.ErrorReport;
import io.asyncio.Future;
import io.asyncio.TimerHandle;
import io.asyncio.internal.runtime.Log;
import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.TaskThread;
import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Server} over {@link Listener}s. It lives on their loop; its clients may live on others. */
final class SocketServer implements Server, Listener.Owner, Resources.Resource {
    private static final Duration ACCEPT_BACK_OFF = Duration.ofSeconds(1);

    final ProtocolFactory<? extends Protocol> factory;
    final ServerOptions options;
    final Variables variables = Variables.current().copy();

    private final LoopIo io;
    private final Scheduler scheduler;
    private final Supplier<LoopIo> clientLoops;
    private final List<Listener> listeners = new ArrayList<>();
    private final Set<ServerClient> clients = new LinkedHashSet<>();
    private final Future<@Nullable Void> ended;
    private volatile List<SocketAddress> addresses = List.of();
    private volatile boolean serving;
    private volatile boolean closed;
    private boolean full;
    private @Nullable Future<@Nullable Void> forever;
    private @Nullable TimerHandle backOff;

    SocketServer(
            LoopIo io,
            ProtocolFactory<? extends Protocol> factory,
            ServerOptions options,
            Supplier<LoopIo> clientLoops) {
        this.io = io;
        this.scheduler = io.scheduler();
        this.factory = factory;
        this.options = options;
        this.clientLoops = clientLoops;
        this.ended = io.loop().createFuture();
    }

    SocketAddress listenOn(SocketAddress local) throws IOException {
        listeners.add(io.network().listen(local, options, this));
        addresses = listeners.stream().map(Listener::address).toList();
        return addresses.get(addresses.size() - 1);
    }

    void open() {
        scheduler.resources().add(this);
        if (options.startServing()) {
            startServing();
        }
    }

    @Override
    public List<SocketAddress> addresses() {
        return closed ? List.of() : addresses;
    }

    @Override
    public int port() {
        if (addresses.get(0) instanceof InetSocketAddress inet) {
            return inet.getPort();
        }
        throw new IllegalStateException("The " + this + " has no port; see addresses()");
    }

    @Override
    public boolean isServing() {
        return serving;
    }

    @Override
    public void startServing() {
        scheduler.checkThread("Server.startServing");
        if (closed) {
            throw new IllegalStateException("The " + this + " is closed; create a new one");
        }
        if (!serving) {
            serving = true;
            scheduler.onLoop(this::updateAccepting);
        }
    }

    @Override
    public void serveForever() {
        checkInTask("Server.serveForever");
        if (forever != null) {
            throw new IllegalStateException("Another task is already in serveForever of the " + this);
        }
        startServing();
        forever = io.loop().createFuture();
        try {
            forever.join();
            waitClosed();
        } catch (CancelledError cancellation) {
            close();
            closeClients();
            throw cancellation;
        } finally {
            forever = null;
        }
        throw new CancelledError("the " + this + " was closed");
    }

    @Override
    public void close() {
        scheduler.runOrSubmit(() -> {
            if (closed) {
                return;
            }
            closed = true;
            serving = false;
            scheduler.onLoop(() -> listeners.forEach(Listener::close));
            if (backOff != null) {
                backOff.cancel();
            }
            if (forever != null) {
                forever.trySetResult(null);
            }
            scheduler.resources().remove(this);
            checkEnded();
        });
    }

    @Override
    public void terminate(String reason) {
        close();
    }

    @Override
    public void closeClients() {
        scheduler.checkThread("Server.closeClients");
        List.copyOf(clients).forEach(ServerClient::close);
    }

    @Override
    public void abortClients() {
        scheduler.checkThread("Server.abortClients");
        List.copyOf(clients).forEach(ServerClient::abort);
    }

    @Override
    public void waitClosed() {
        checkInTask("Server.waitClosed");
        Asyncio.shield(ended).join();
    }

    @Override
    public void shutdown(Duration grace) {
        checkInTask("Server.shutdown");
        close();
        try {
            Asyncio.waitAll(List.of(ended), grace);
        } finally {
            List.copyOf(clients).forEach(ServerClient::cutOff);
        }
        waitClosed();
    }

    private void checkInTask(String what) {
        TaskThread.require(what);
        scheduler.checkThread(what);
    }

    @Override
    public void accepted(Listener.Accepted connection) {
        boolean wasFull = full;
        full = clients.size() >= options.maxConnections();
        if (closed || full) {
            connection.refuse();
            if (full && !wasFull) {
                Log.warn(
                        "The " + this + " refuses new clients: it has the " + clients.size()
                                + " that its option maxConnections allows",
                        null);
            }
            return;
        }
        ServerClient client = new ServerClient(this, clientLoops.get(), connection);
        clients.add(client);
        client.start();
    }

    /** Most likely the process is out of descriptors, and trying again at once would only spin. */
    @Override
    public void acceptFailed(Throwable cause) {
        if (backOff != null || closed) {
            return;
        }
        backOff = io.loop().callLater(ACCEPT_BACK_OFF, () -> {
            backOff = null;
            updateAccepting();
        });
        updateAccepting();
        io.loop()
                .callExceptionHandler(
                        ErrorReport.of("The " + this + " cannot accept, and will try again in 1 s", cause));
    }

    private void updateAccepting() {
        listeners.forEach(listener -> listener.setAccepting(serving && backOff == null));
    }

    /** May be called from any thread. */
    void forget(ServerClient client) {
        scheduler.runOrSubmit(() -> {
            clients.remove(client);
            checkEnded();
        });
    }

    private void checkEnded() {
        if (closed && clients.isEmpty()) {
            ended.trySetResult(null);
        }
    }

    @Override
    public String toString() {
        return "server on "
                + String.join(" and ", addresses.stream().map(Addresses::show).toList());
    }
}
