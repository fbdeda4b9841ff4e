package io.asyncio.internal.transport;

import io.asyncio.ErrorReport;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.Protocol;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One accepted connection, from the accept to its loss. The server calls it from its loop; it acts on its own. */
final class ServerClient extends Job {
    private final SocketServer server;
    private final LoopIo io;
    private final Scheduler scheduler;
    private final Listener.Accepted connection;
    private @Nullable Handshake handshake;
    private @Nullable StreamTransport transport;

    ServerClient(SocketServer server, LoopIo io, Listener.Accepted connection) {
        this.server = server;
        this.io = io;
        this.scheduler = io.scheduler();
        this.connection = connection;
    }

    void start() {
        if (scheduler.isHeldHere() && scheduler.isBetweenCallbacks()) {
            run();
        } else if (!scheduler.submit(this)) {
            dropped();
        }
    }

    void close() {
        withTransport(Transport::close);
    }

    void abort() {
        withTransport(Transport::abort);
    }

    /** As {@link #abort}, but a reply that is cut short is reported, and does not pass for a whole one. */
    void cutOff() {
        scheduler.submit(Job.of(() -> {
            if (transport != null && transport.writeBufferSize() > 0) {
                transport.terminate("the grace of its server's shutdown was over");
            } else {
                abort();
            }
        }));
    }

    private void withTransport(Consumer<Transport> action) {
        Runnable act = () -> {
            if (transport != null) {
                action.accept(transport);
            } else if (handshake != null) {
                handshake.close();
            }
        };
        if (scheduler.isUsableHere() && transport != null) {
            act.run();
        } else {
            // Behind run, if that is still to come.
            scheduler.submit(Job.of(act));
        }
    }

    @Override
    protected void run() {
        Variables previous = scheduler.enter(server.variables.copy());
        try {
            open(connection.open(io.network()));
        } catch (IOException resetAlready) {
            server.forget(this);
        } finally {
            scheduler.exit(previous);
        }
    }

    private void open(Wire wire) {
        Protocol protocol;
        try {
            protocol = LoopIo.create(server.factory, wire);
        } catch (Throwable failure) {
            io.loop()
                    .callExceptionHandler(ErrorReport.of("The protocol factory of the " + server + " failed", failure));
            server.forget(this);
            return;
        }
        Tls tls = server.options.tls();
        if (tls == null) {
            open(wire, protocol);
            return;
        }
        handshake = new Handshake(io, wire, tls, tls.newEngine(), failure -> {
            if (failure == null) {
                open(wire, protocol);
            } else {
                server.forget(this);
            }
        });
        handshake.begin(List.of());
    }

    private void open(Wire wire, Protocol protocol) {
        handshake = null;
        transport = StreamTransport.open(
                io, wire, protocol, TransportSettings.of(server.options, () -> server.forget(this)));
        transport.startReading();
    }

    @Override
    protected void dropped() {
        connection.refuse();
        server.forget(this);
    }
}
