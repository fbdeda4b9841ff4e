package io.asyncio.netty;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.BaseWire;
import io.asyncio.internal.transport.DatagramWire;
import io.asyncio.internal.transport.Listener;
import io.asyncio.internal.transport.Network;
import io.asyncio.internal.transport.Wire;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ServerOptions;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Opens channels on one Netty loop. It uses no {@code Bootstrap}: that would resolve names on the loop, and start a
 * global thread that holds up the JVM's exit.
 */
final class NettyNetwork implements Network {
    /** Small, since a connection whose write has to wait holds all of it. */
    final SpareBuffer spareForWrites = new SpareBuffer(16 * 1024);

    final SpareBuffer spareForReads = new SpareBuffer(Wire.MAX_CHUNK);
    private final Scheduler scheduler;
    private final io.netty.channel.EventLoop netty;
    private final Resolver resolver = new Resolver();
    private @Nullable Sockets sockets;

    NettyNetwork(Scheduler scheduler, io.netty.channel.EventLoop netty) {
        this.scheduler = scheduler;
        this.netty = netty;
    }

    void close() {
        resolver.close();
        spareForReads.close();
        spareForWrites.close();
    }

    /** Found late, since a loop that cannot open sockets can still host handlers. */
    private Sockets sockets() {
        if (sockets == null) {
            sockets = Sockets.of(netty);
        }
        return sockets;
    }

    private EventLoop loop() {
        return (EventLoop) scheduler.loop();
    }

    @Override
    public Future<List<InetAddress>> resolve(String host) {
        return resolver.resolve(loop(), host);
    }

    @Override
    public Future<Wire> connect(SocketAddress remote, @Nullable InetSocketAddress local, ConnectOptions options) {
        Sockets kind = sockets();
        try {
            SocketAddress target = forChannels(remote);
            Channel channel = remote instanceof UnixDomainSocketAddress ? kind.newUnixClient() : kind.newClient(remote);
            channel.config().setConnectTimeoutMillis(0);
            ChannelWire wire = adopt(channel, options.keepAlive());
            ChannelFuture connecting = local == null ? channel.connect(target) : channel.connect(target, local);
            connecting.addListener(attempt -> wire.noteAddresses());
            return once(connecting, wire);
        } catch (IOException | RuntimeException failure) {
            return failed(failure);
        }
    }

    private SocketAddress forChannels(SocketAddress address) throws SocketException {
        if (address instanceof UnixDomainSocketAddress unix) {
            UnixAddresses.checkLength(unix);
            return sockets().unixAddress(unix);
        }
        return address;
    }

    @Override
    public boolean speaksTls() {
        return true;
    }

    @Override
    public Callable<Wire> adoption(SocketChannel socket, boolean keepAlive) {
        if (!(sockets() instanceof NioSockets)) {
            throw new UnsupportedOperationException("Cannot take over " + socket + ": the JDK does not share its"
                    + " sockets with native back ends. Use a loop on NIO, or connect by address");
        }
        return () -> {
            ChannelWire wire = adopt(NioSockets.wrap(socket), keepAlive);
            wire.noteAddresses();
            return wire;
        };
    }

    /** A future of {@code wire} for when {@code step} has succeeded. Any other end closes the wire. */
    private <W extends BaseWire> Future<W> once(ChannelFuture step, W wire) {
        Future<W> future = loop().createFuture();
        future.addDoneCallback(done -> {
            if (done.isCancelled()) {
                wire.abort();
            }
        });
        step.addListener(done -> {
            if (done.isSuccess()) {
                future.trySetResult(wire);
            } else {
                wire.abort();
                future.trySetException(SocketFailures.normalise(done.cause()));
            }
        });
        return future;
    }

    private <W> Future<W> failed(Throwable failure) {
        Future<W> future = loop().createFuture();
        future.setException(SocketFailures.normalise(failure));
        return future;
    }

    /** Sets up and registers a stream channel that nobody else uses. */
    ChannelWire adopt(Channel channel, boolean keepAlive) throws IOException {
        ChannelWire wire = new ChannelWire(scheduler, spareForWrites, false);
        prepare(channel, () -> {
            ChannelConfig config = channel.config();
            ChannelWire.configure(config);
            config.setRecvByteBufAllocator(new ReadAllocator(spareForReads, wire::copiesInput));
            UnixHalfClose.install(channel);
            if (keepAlive) {
                config.setOption(ChannelOption.SO_KEEPALIVE, true);
            }
            channel.pipeline().addLast(wire);
            register(channel);
        });
        return wire;
    }

    @Override
    public Listener listen(SocketAddress local, ServerOptions options, Listener.Owner owner) throws IOException {
        if (!(local instanceof UnixDomainSocketAddress path)) {
            return listen(sockets().newServer(local), local, options, owner);
        }
        SocketAddress target = forChannels(path);
        SocketFile.clearIfStale(path);
        ServerChannel channel = sockets().newUnixServer();
        Listener listener = listen(channel, target, options, owner);
        if (target instanceof UnixAddresses.Native bound) {
            bound.forget();
        }
        try {
            SocketFile file = new SocketFile(path.getPath());
            // A host that shuts down closes the channel itself.
            channel.closeFuture().addListener(closed -> file.removeIfOurs());
            return new UnixListener(listener, path, file);
        } catch (IOException removedMeanwhile) {
            listener.close();
            throw removedMeanwhile;
        }
    }

    private Listener listen(ServerChannel channel, SocketAddress local, ServerOptions options, Listener.Owner owner)
            throws IOException {
        ChannelListener listener = new ChannelListener(channel, sockets(), options, owner);
        prepare(channel, () -> {
            channel.config().setOption(ChannelOption.SO_REUSEADDR, options.reuseAddress());
            options.backlog().ifPresent(backlog -> channel.config().setOption(ChannelOption.SO_BACKLOG, backlog));
            reusePortIf(options.reusePort(), channel);
            channel.pipeline().addLast(listener);
            register(channel);
            check(channel.bind(local));
        });
        return listener;
    }

    @Override
    public Future<DatagramWire> openDatagram(
            InetSocketAddress local, @Nullable InetSocketAddress remote, DatagramOptions options) {
        Sockets kind = sockets();
        try {
            DatagramChannel channel = kind.newDatagram(local, remote != null);
            DatagramWire wire = bind(channel, local, options);
            return once(remote == null ? channel.newSucceededFuture() : channel.connect(remote), wire);
        } catch (IOException | RuntimeException failure) {
            return failed(failure);
        }
    }

    private DatagramWire bind(DatagramChannel channel, InetSocketAddress local, DatagramOptions options)
            throws IOException {
        DatagramChannelWire wire = new DatagramChannelWire(scheduler, spareForWrites);
        prepare(channel, () -> {
            DatagramChannelWire.configure(channel.config());
            channel.config().setBroadcast(options.broadcast());
            reusePortIf(options.reusePort(), channel);
            channel.pipeline().addLast(wire);
            register(channel);
            // A connect binds by itself, and on io_uring Netty would go on giving the wildcard as the address.
            if (options.localAddress() != null) {
                check(channel.bind(local));
            }
            for (DatagramOptions.Membership membership : options.memberships()) {
                channel.config()
                        .setNetworkInterface(options.memberships().get(0).networkInterface());
                check(channel.joinGroup(new InetSocketAddress(membership.group(), 0), membership.networkInterface()));
            }
        });
        return wire;
    }

    private interface Preparation {
        void run() throws IOException;
    }

    /** A channel begins with reading off, and is closed if its preparation fails. */
    private void prepare(Channel channel, Preparation preparation) throws IOException {
        try {
            channel.config().setAutoRead(false);
            preparation.run();
        } catch (IOException | RuntimeException failure) {
            if (channel.isRegistered()) {
                channel.close();
            } else {
                channel.unsafe().closeForcibly();
            }
            throw SocketFailures.asIo(failure);
        }
    }

    private void register(Channel channel) throws IOException {
        check(netty.register(channel));
        if (scheduler.driver() instanceof AttachedDriver) {
            HostEpoll.repair(channel);
        }
    }

    private void reusePortIf(boolean wanted, Channel channel) throws SocketException {
        if (wanted && !channel.config().setOption(sockets().reusePort(), true)) {
            throw new SocketException("this system has no SO_REUSEPORT; leave the option reusePort off");
        }
    }

    /** For operations that Netty completes at once when it is called on its loop. */
    private static void check(ChannelFuture done) throws IOException {
        if (done.cause() != null) {
            throw SocketFailures.asIo(done.cause());
        }
    }
}
