package io.asyncio.internal.connect;

import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Gives a protocol to a socket that the caller connected or accepted. Once started, it owns the socket. */
public final class Adopting<P extends Protocol> extends StreamOpening<P> {
    private final SocketChannel socket;
    private final TransportSettings settings;
    private final Callable<Wire> adoption;
    private final @Nullable Security security;
    private boolean adopted;

    private Adopting(
            Backend backend,
            ProtocolFactory<P> factory,
            SocketChannel socket,
            Map<SocketOption<?>, Object> socketOptions,
            TransportSettings settings,
            @Nullable Tls tls) {
        super(backend.scheduler(), backend.scheduler().copyVariables(), factory);
        this.adoption = backend.network().adoption(socket, socketOptions, settings.stallTimeout());
        this.security = Security.of(backend, tls, settings);
        if (!socket.isConnected() || !socket.isOpen()) {
            throw new IllegalArgumentException(socket + " is not connected; connect it first, or pass an address");
        }
        for (SocketOption<?> option : socketOptions.keySet()) {
            Unfit.refuse(
                    !socket.supportedOptions().contains(option),
                    option.equals(StandardSocketOptions.SO_KEEPALIVE) ? "keepAlive" : option.name(),
                    socket.toString());
        }
        checkUnowned(socket);
        this.socket = socket;
        this.settings = settings;
    }

    public static <P extends Protocol> Adopting<P> connected(
            Backend backend, ProtocolFactory<P> factory, SocketChannel socket, ConnectOptions options) {
        Unfit.refuseRouting(options, "a socket that is connected already");
        Unfit.refuse(options.connectTimeout() != null, "connectTimeout", "a socket that is connected already");
        TransportSettings settings = TransportSettings.of(options, null);
        return new Adopting<>(backend, factory, socket, options.socketOptions(), settings, options.tls());
    }

    public static <P extends Protocol> Adopting<P> accepted(
            Backend backend, ProtocolFactory<P> factory, SocketChannel socket, ServerOptions options) {
        Unfit.refuseListening(options, "a socket that is accepted already");
        TransportSettings settings = TransportSettings.of(options, () -> {});
        return new Adopting<>(backend, factory, socket, options.socketOptions(), settings, options.tls());
    }

    static void checkUnowned(SelectableChannel socket) {
        if (socket.isRegistered()) {
            throw new IllegalStateException("Cannot take over " + socket + ": a transport, a reader, a writer or a"
                    + " Selector has it, and the two would take each other's events. End that use first");
        }
    }

    @Override
    protected void begin() throws Exception {
        checkUnowned(socket);
        Wire wire = adoption.call();
        adopted = true;
        scheduler.splitter().noteLocalPeer();
        establish(new StreamTransport(scheduler, wire, settings), security);
    }

    @Override
    protected void abandon() {
        super.abandon();
        try {
            if (!adopted) {
                socket.close();
            }
        } catch (IOException failure) {
            scheduler.report("Could not close " + socket, failure);
        }
    }
}
