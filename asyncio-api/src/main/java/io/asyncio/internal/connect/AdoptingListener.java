package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.log.Log;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;

/** Makes a server of a channel that the caller bound. Once started, it owns the channel. */
public final class AdoptingListener extends Opening<Server> {
    private final Backend backend;
    private final ServerSocketChannel channel;
    private final SocketServer server;
    private boolean adopted;

    public AdoptingListener(
            Backend backend,
            ProtocolFactory<? extends Protocol> factory,
            ServerSocketChannel channel,
            ServerOptions options) {
        super(backend.scheduler());
        Unfit.refuseBinding(options, "a channel that is bound already");
        Adopting.checkUnowned(channel);
        backend.network().checkCanTakeOver(channel);
        checkBound(channel);
        backend.checkSpeaks(options.tls());
        this.backend = backend;
        this.channel = channel;
        this.server = new SocketServer(backend, requireNonNull(factory, "factory"), options, () -> backend);
    }

    private static void checkBound(ServerSocketChannel channel) {
        try {
            if (channel.getLocalAddress() == null) {
                throw new IllegalArgumentException(channel + " is not bound; bind it first, or pass an address");
            }
        } catch (IOException closed) {
            throw new IllegalArgumentException(channel + " is closed; pass an open one", closed);
        }
    }

    @Override
    protected void begin() throws IOException {
        Log.prepare();
        server.add(backend.network().takeOver(channel, server.options, server));
        adopted = true;
        server.open();
        deliver(server);
    }

    @Override
    protected void abandon() {
        try {
            if (!adopted) {
                channel.close();
            }
        } catch (IOException failure) {
            scheduler.report("Could not close " + channel, failure);
        }
    }

    @Override
    public void resultDropped(Server dropped) {
        dropped.close();
    }
}
