package io.asyncio.internal.transport;

import io.asyncio.net.Connection;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Tls;
import java.util.List;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** The last steps to a stream connection, whatever gave the wire: the factory, TLS if wanted, and the transport. */
abstract class StreamOpening<P extends Protocol> extends Opening<Connection<P>> {
    private final ProtocolFactory<P> factory;
    private final TransportSettings settings;
    private final @Nullable Tls tls;
    private final @Nullable SSLEngine engine;

    /** Throws at once if {@code tls} cannot be used. */
    StreamOpening(LoopIo io, ProtocolFactory<P> factory, TransportSettings settings, @Nullable Tls tls) {
        super(io);
        this.factory = factory;
        this.settings = settings;
        this.tls = tls;
        io.checkSpeaks(tls);
        this.engine = tls == null ? null : settings.newEngine(tls);
    }

    final void establish(Wire wire) throws Exception {
        P protocol = LoopIo.create(factory, wire);
        if (tls == null || engine == null) {
            open(wire, protocol);
            return;
        }
        Handshake handshake = new Handshake(io, wire, tls, engine, failure -> {
            if (failure != null) {
                trySetException(failure);
            } else if (isDone()) {
                wire.abort();
            } else {
                guarded(() -> open(wire, protocol));
            }
        });
        addDoneCallback(done -> handshake.close());
        handshake.begin(List.of());
    }

    private void open(Wire wire, P protocol) {
        StreamTransport transport = StreamTransport.open(io, wire, protocol, settings);
        opened(new Connection<>(transport, protocol));
        // Behind the caller's wake-up, so that it has the connection before the protocol has data.
        loop().callSoon(transport::startReading);
    }

    @Override
    protected final void resultDropped(Connection<P> connection) {
        connection.transport().close();
    }
}
