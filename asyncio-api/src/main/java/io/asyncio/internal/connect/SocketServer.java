package io.asyncio.internal.connect;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Server} over {@link Listener}s. It lives on their loop; its clients may live on others. */
public final class SocketServer implements Server, Listener.Owner, Resources.Resource {
    private static final Duration ACCEPT_BACK_OFF = Duration.ofSeconds(1);

    final ProtocolFactory<? extends Protocol> factory;
    final ServerOptions options;
    final Variables variables = Variables.current().capture();

    private final Backend backend;
    private final Scheduler scheduler;
    private final Supplier<Backend> clientLoops;
    private final List<Listener> listeners = new ArrayList<>();
    private final Set<ServerClient> clients = new LinkedHashSet<>();
    private final Set<Operation<Boolean>> awaitingEnd = new LinkedHashSet<>();
    private final long clientCost;
    private volatile List<SocketAddress> addresses = List.of();
    private volatile boolean serving;
    private volatile boolean closed;
    private boolean full;
    private boolean shuttingDown;
    private @Nullable Operation<Boolean> forever;
    private @Nullable Timer backOff;

    SocketServer(
            Backend backend,
            ProtocolFactory<? extends Protocol> factory,
            ServerOptions options,
            Supplier<Backend> clientLoops) {
        this.backend = backend;
        this.scheduler = backend.scheduler();
        this.factory = factory;
        this.options = options;
        this.clientLoops = clientLoops;
        this.clientCost = MemoryBudget.costOfClient(options.tls() != null);
    }

    SocketAddress listenOn(SocketAddress local) throws IOException {
        return add(backend.network().listen(local, options, this));
    }

    SocketAddress add(Listener listener) {
        listeners.add(listener);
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
        forever = new Operation<>();
        boolean cancelled = true;
        try {
            scheduler.owner().await(forever);
            waitClosed();
            cancelled = false;
        } finally {
            forever = null;
            if (cancelled) {
                stop();
            }
        }
        if (!shuttingDown) {
            Operation<Boolean> served = new Operation<>();
            served.giveUp("the " + this + " was closed");
            scheduler.owner().await(served);
        }
    }

    /** What cancelling {@link #serveForever} does. */
    public void stop() {
        close();
        endClients(client -> client.dismiss("its server was stopped", true));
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
            scheduler.cancel(backOff);
            if (forever != null) {
                forever.complete(true);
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
        endClients(Transport::close);
    }

    @Override
    public void abortClients() {
        scheduler.checkThread("Server.abortClients");
        endClients(Transport::abort);
    }

    private void endClients(Consumer<StreamTransport> ending) {
        List.copyOf(clients).forEach(client -> client.end(ending));
    }

    @Override
    public void waitClosed() {
        checkInTask("Server.waitClosed");
        awaitEnd(new Operation<>());
    }

    private void awaitEnd(Operation<Boolean> wait) {
        awaitingEnd.add(wait);
        try {
            checkEnded();
            scheduler.owner().await(wait);
        } finally {
            awaitingEnd.remove(wait);
        }
    }

    @Override
    public void shutdown(Duration grace) {
        checkInTask("Server.shutdown");
        shuttingDown = true;
        close();
        Operation<Boolean> wait = new Operation<>();
        Timer graceOver = scheduler.after(grace, () -> wait.complete(false));
        try {
            awaitEnd(wait);
        } finally {
            scheduler.cancel(graceOver);
            endClients(client -> client.dismiss("the grace of its server's shutdown was over", false));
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
        boolean capped = clients.size() >= options.maxConnections();
        full = !closed && (capped || !MemoryBudget.admit(clientCost));
        if (closed || full) {
            connection.refuse();
            if (full && !wasFull) {
                Log.warn(
                        "The " + this + " refuses new clients: it has "
                                + (capped
                                        ? "the " + clients.size() + " that its option maxConnections allows"
                                        : clients.size() + ", and the process's open and lingering connections"
                                                + " leave no room in the heap for more. Raise -Xmx"),
                        null);
            }
            return;
        }
        ServerClient client = new ServerClient(this, clientLoops.get(), connection);
        clients.add(client);
        client.arrive();
    }

    /** Most likely the process is out of descriptors, and trying again at once would only spin. */
    @Override
    public void acceptFailed(Throwable cause) {
        if (backOff != null || closed) {
            return;
        }
        backOff = scheduler.after(ACCEPT_BACK_OFF, () -> {
            backOff = null;
            updateAccepting();
        });
        updateAccepting();
        scheduler.report("The " + this + " cannot accept, and will try again in 1 s", cause);
    }

    private void updateAccepting() {
        listeners.forEach(listener -> listener.setAccepting(serving && backOff == null));
    }

    /** May be called from any thread. */
    void forget(ServerClient client) {
        MemoryBudget.dismiss(clientCost);
        scheduler.runOrSubmit(() -> {
            clients.remove(client);
            checkEnded();
        });
    }

    private void checkEnded() {
        if (closed && clients.isEmpty()) {
            List.copyOf(awaitingEnd).forEach(wait -> wait.complete(true));
        }
    }

    @Override
    public String toString() {
        return "server on "
                + String.join(" and ", addresses.stream().map(Addresses::show).toList());
    }
}
