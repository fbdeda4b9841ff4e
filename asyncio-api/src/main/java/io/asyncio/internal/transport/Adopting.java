package io.asyncio.internal.transport;

import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Tls;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Gives a protocol to a socket that the caller connected or accepted. Once started, it owns the socket. */
final class Adopting<P extends Protocol> extends StreamOpening<P> {
    private final SocketChannel socket;
    private final Callable<Wire> adoption;
    private boolean adopted;

    Adopting(
            LoopIo io,
            ProtocolFactory<P> factory,
            SocketChannel socket,
            boolean keepAlive,
            TransportSettings settings,
            @Nullable Tls tls) {
        super(io, factory, settings, tls);
        if (!socket.isConnected() || !socket.isOpen()) {
            throw new IllegalArgumentException(socket + " is not connected; connect it first, or pass an address");
        }
        checkUnowned(socket);
        this.socket = socket;
        this.adoption = io.network().adoption(socket, keepAlive);
        addDoneCallback(done -> closeUnlessAdopted());
    }

    private static void checkUnowned(SocketChannel socket) {
        if (socket.isRegistered()) {
            throw new IllegalStateException("Cannot take over " + socket + ": a transport, a reader, a writer or a"
                    + " Selector has it, and the two would take each other's events. End that use first");
        }
    }

    @Override
    void begin() throws Exception {
        checkUnowned(socket);
        Wire wire = adoption.call();
        adopted = true;
        establish(wire);
    }

    private void closeUnlessAdopted() throws IOException {
        if (!adopted) {
            socket.close();
        }
    }
}
