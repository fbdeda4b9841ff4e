package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Connection;
import io.asyncio.net.Protocol;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One accepted connection, from the accept to its loss. The server calls it from its loop; it acts on its own. */
final class ServerClient {
    private final SocketServer server;
    private final Scheduler scheduler;

    /** Until the protocol has the connection. */
    private @Nullable Accepting accepting;

    private @Nullable StreamTransport transport;

    ServerClient(SocketServer server, Backend backend, Listener.Accepted connection) {
        this.server = server;
        this.scheduler = backend.scheduler();
        this.accepting = new Accepting(backend, connection);
    }

    /** Begins now, or else on its own loop. */
    void arrive() {
        Accepting opening = requireNonNull(accepting);
        if (scheduler.isHeldHere() && scheduler.isBetweenCallbacks()) {
            opening.beginNow();
        } else {
            scheduler.submitOrElse(opening::beginNow, opening::refuse);
        }
    }

    private void forget() {
        server.forget(this);
    }

    /** Runs {@code ending} on its own loop. One that is still in its handshake is just dropped. */
    void end(Consumer<StreamTransport> ending) {
        Runnable act = () -> {
            if (accepting != null && !accepting.isDone()) {
                accepting.close();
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

    private final class Accepting extends StreamOpening<Protocol> {
        private final Backend backend;
        private final Listener.Accepted connection;

        Accepting(Backend backend, Listener.Accepted connection) {
            super(backend.scheduler(), server.variables.copy(), server.factory);
            this.backend = backend;
            this.connection = connection;
        }

        void beginNow() {
            register();
            guarded(this, Accepting::begin);
        }

        void refuse() {
            connection.refuse();
            forget();
        }

        @Override
        protected void begin() throws Exception {
            TransportSettings settings = TransportSettings.of(server.options, ServerClient.this::forget);
            StreamTransport made;
            try {
                made = new StreamTransport(scheduler, connection.open(backend.network()), settings);
            } catch (IOException resetAlready) {
                close();
                forget();
                return;
            }
            transport = made;
            try {
                establish(made, Security.of(backend, server.options.tls(), settings));
            } catch (Throwable failure) {
                scheduler.report("The protocol factory of the " + server + " failed", failure);
                // A pass later, or a client on this machine may take the reset for a failure to connect.
                scheduler.soon(made::reset);
                scheduler.soon(this::close);
            }
        }

        @Override
        void opened(Connection<Protocol> made, StreamTransport attached) {
            deliver(made);
            accepting = null;
            attached.startReading();
        }
    }
}
