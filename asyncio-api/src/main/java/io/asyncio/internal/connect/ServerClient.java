package io.asyncio.internal.connect;

import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Connection;
import io.asyncio.net.Protocol;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One accepted connection, from the accept to its loss. The server calls it from its loop; it acts on its own. */
final class ServerClient extends StreamOpening<Protocol> {
    private final SocketServer server;
    private final Backend backend;
    private final Listener.Accepted connection;
    private @Nullable StreamTransport transport;

    ServerClient(SocketServer server, Backend backend, Listener.Accepted connection) {
        super(backend.scheduler(), server.variables.copy(), server.factory);
        this.server = server;
        this.backend = backend;
        this.connection = connection;
    }

    /** Begins now, or else on its own loop. */
    void arrive() {
        if (scheduler.isHeldHere() && scheduler.isBetweenCallbacks()) {
            beginNow();
        } else {
            scheduler.submitOrElse(this::beginNow, this::refuse);
        }
    }

    private void beginNow() {
        register();
        guarded(this, ServerClient::begin);
    }

    private void refuse() {
        connection.refuse();
        server.forget(this);
    }

    @Override
    protected void begin() throws Exception {
        TransportSettings settings = TransportSettings.of(server.options, () -> server.forget(this));
        try {
            transport = new StreamTransport(scheduler, connection.open(backend.network()), settings);
        } catch (IOException resetAlready) {
            close();
            server.forget(this);
            return;
        }
        try {
            establish(transport, Security.of(backend, server.options.tls(), settings));
        } catch (Throwable failure) {
            scheduler.report("The protocol factory of the " + server + " failed", failure);
            // A pass later, or a client on this machine may take the reset for a failure to connect.
            scheduler.soon(transport::reset);
            scheduler.soon(this::close);
        }
    }

    @Override
    void opened(Connection<Protocol> made, StreamTransport attached) {
        deliver(made);
        attached.startReading();
    }

    /** Runs {@code ending} on its own loop. One that is still in its handshake is just dropped. */
    void end(Consumer<StreamTransport> ending) {
        Runnable act = () -> {
            if (!isDone()) {
                close();
            } else if (transport != null) {
                ending.accept(transport);
            }
        };
        if (scheduler.isUsableHere() && transport != null) {
            act.run();
        } else {
            // Behind its beginning, if that is still to come.
            scheduler.submit(Job.of(act));
        }
    }
}
