package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.internal.transport.Handshake;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Connection;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Tls;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** The last steps to a stream connection, whatever gave the wire: the factory, TLS if wanted, and the first callback. */
public abstract class StreamOpening<P extends Protocol> extends Opening<Connection<P>> {
    private final ProtocolFactory<? extends P> factory;
    private @Nullable StreamTransport transport;

    protected StreamOpening(Scheduler scheduler, Variables variables, ProtocolFactory<? extends P> factory) {
        super(scheduler, variables);
        this.factory = requireNonNull(factory, "factory");
    }

    /** The TLS of one connection. Making it throws at once if that cannot be had. */
    protected record Security(Tls tls, SSLEngine engine) {
        static @Nullable Security of(Backend backend, @Nullable Tls tls, TransportSettings settings) {
            backend.checkSpeaks(tls);
            return tls == null ? null : new Security(tls, settings.newEngine(tls));
        }
    }

    protected final void establish(StreamTransport attached, @Nullable Security security) throws Exception {
        transport = attached;
        P protocol = create(factory);
        if (security == null) {
            open(attached, protocol);
        } else {
            then(Handshake.first(attached, security.tls, security.engine), secured -> open(attached, protocol));
        }
    }

    private void open(StreamTransport attached, P protocol) {
        attached.open(protocol);
        transport = null;
        opened(new Connection<>(attached, protocol), attached);
    }

    void opened(Connection<P> connection, StreamTransport attached) {
        deliver(connection);
        // Behind the caller's wake-up, so that it has the connection before the protocol has data.
        scheduler.soon(attached::startReading);
    }

    @Override
    protected void abandon() {
        if (transport != null) {
            transport.terminate("its opening was given up");
        }
    }

    @Override
    public final void resultDropped(Connection<P> connection) {
        connection.transport().close();
    }
}
