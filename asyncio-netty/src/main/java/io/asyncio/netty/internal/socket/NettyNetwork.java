package io.asyncio.netty.internal.socket;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.BaseWire;
import io.asyncio.internal.backend.DatagramWire;
import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.backend.Network;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireOpening;
import io.asyncio.internal.os.Resolver;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.asyncio.netty.internal.kernel.UnixAddresses;
import io.asyncio.netty.internal.wire.ChannelWire;
import io.asyncio.netty.internal.wire.DatagramChannelWire;
import io.asyncio.netty.internal.wire.ReadAllocator;
import io.asyncio.netty.internal.wire.WireKit;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Opens channels on one Netty loop. It uses no {@code Bootstrap}: that would resolve names on the loop, and start a
 * global thread that holds up the JVM's exit.
 */
public final class NettyNetwork implements Network {
    private final WireKit kit;
    private final EventLoop netty;
    private @Nullable Sockets sockets;

    public NettyNetwork(WireKit kit, EventLoop netty) {
        this.kit = kit;
        this.netty = netty;
    }

    /** Found late, since a loop that cannot open sockets can still host handlers. */
    private Sockets sockets() {
        if (sockets == null) {
            sockets = Sockets.of(netty);
        }
        return sockets;
    }

    @Override
    public Operation<List<InetAddress>> resolve(String host) {
        return NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)
                ? Operation.of(() -> Resolver.lookUp(host))
                : Resolver.of(kit.scheduler()).resolve(host);
    }

    @Override
    public boolean has(InetAddress address) throws IOException {
        boolean ipv6 = address instanceof Inet6Address;
        if (address.isAnyLocalAddress() && ipv6) {
            return NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .anyMatch(Inet6Address.class::isInstance);
        }
        return address.isAnyLocalAddress()
                || (address.isLoopbackAddress() && !ipv6)
                || NetworkInterface.getByInetAddress(address) != null;
    }

    @Override
    public Operation<Wire> connect(SocketAddress remote, @Nullable InetSocketAddress local, ConnectOptions options) {
        // A loop that cannot open sockets at all is no failure of one address.
        sockets();
        try {
            SocketAddress target = forChannels(remote);
            Channel channel = newClient(remote);
            channel.config().setConnectTimeoutMillis(0);
            ChannelWire wire = adopt(channel, options.socketOptions(), options.stallTimeout());
            if (local != null) {
                prepare(channel, () -> bind(channel, local));
            }
            return once(channel.connect(target), wire);
        } catch (IOException | RuntimeException failure) {
            return Operation.failed(SocketFailures.asIo(failure));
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
    public Callable<Wire> adoption(
            SocketChannel socket, Map<SocketOption<?>, Object> socketOptions, Duration stallTimeout) {
        checkCanTakeOver(socket);
        return () -> adopt(NioSockets.wrap(socket), socketOptions, stallTimeout);
    }

    @Override
    public Listener takeOver(ServerSocketChannel bound, ServerOptions options, Listener.Owner owner)
            throws IOException {
        SocketAddress local = bound.getLocalAddress();
        tryOutOptions(local, options);
        ServerChannel channel = NioSockets.wrap(bound);
        return register(channel, local, options, owner);
    }

    @Override
    public void checkCanTakeOver(SelectableChannel socket) {
        if (!(sockets() instanceof NioSockets)) {
            throw new UnsupportedOperationException("Cannot take over " + socket + ": the JDK does not share its"
                    + " sockets with native back ends. Use a loop on NIO, or pass an address");
        }
    }

    /** Or each client would fail in its turn. */
    private void tryOutOptions(SocketAddress local, ServerOptions options) throws IOException {
        if (!options.socketOptions().isEmpty()) {
            Channel trial = newClient(local);
            try {
                SocketOptions.set(trial, options.socketOptions());
            } finally {
                trial.unsafe().closeForcibly();
            }
        }
    }

    private Channel newClient(SocketAddress remote) throws IOException {
        return remote instanceof UnixDomainSocketAddress
                ? sockets().newUnixClient()
                : sockets().newClient(remote);
    }

    /** Gives {@code wire} once {@code step} has succeeded. Any other end closes the wire. */
    private <W extends BaseWire> Operation<W> once(ChannelFuture step, W wire) {
        Operation<W> opening = new WireOpening<>();
        opening.exceptionally(failure -> {
            wire.abort();
            return wire;
        });
        step.addListener(done -> {
            if (done.isSuccess()) {
                opening.deliver(wire);
            } else {
                opening.completeExceptionally(SocketFailures.normalise(done.cause()));
            }
        });
        return opening;
    }

    /** Sets up and registers a stream channel that nobody else uses. */
    ChannelWire adopt(Channel channel, Map<SocketOption<?>, Object> socketOptions, Duration stallTimeout)
            throws IOException {
        ChannelWire wire = new ChannelWire(kit, false, stallTimeout);
        prepare(channel, () -> {
            ChannelConfig config = channel.config();
            ChannelWire.configure(config);
            // One read a pass, as in asyncio, so that a pause takes hold at once.
            config.setRecvByteBufAllocator(
                    new AdaptiveRecvByteBufAllocator(64, 2048, Wire.MAX_CHUNK).maxMessagesPerRead(1));
            requireNonNull(ReadAllocator.install(kit, channel)).serve(wire);
            SocketOptions.set(channel, socketOptions);
            channel.pipeline().addLast(wire.handler());
            check(netty.register(channel));
        });
        return wire;
    }

    @Override
    public Listener listen(SocketAddress local, ServerOptions options, Listener.Owner owner) throws IOException {
        if (!(local instanceof UnixDomainSocketAddress path)) {
            tryOutOptions(local, options);
            return listen(sockets().newServer(local), local, options, owner);
        }
        // A server that has TCP addresses too may ask for keepAlive, which is then for those.
        ServerOptions unixOptions = options.withKeepAlive(false);
        tryOutOptions(local, unixOptions);
        SocketAddress target = forChannels(path);
        SocketFile.clearIfStale(path);
        ServerChannel channel = sockets().newUnixServer();
        Listener listener = listen(channel, target, unixOptions, owner);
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
        Listener listener = register(channel, local, options, owner);
        prepare(channel, () -> {
            channel.config().setOption(ChannelOption.SO_REUSEADDR, options.reuseAddress());
            options.backlog().ifPresent(backlog -> channel.config().setOption(ChannelOption.SO_BACKLOG, backlog));
            reusePortIf(options.reusePort(), channel);
            bind(channel, local);
        });
        return listener;
    }

    private Listener register(ServerChannel channel, SocketAddress local, ServerOptions options, Listener.Owner owner)
            throws IOException {
        ChannelListener listener =
                new ChannelListener(channel, local, sockets(), options, owner, kit.scheduler()::afterPoll);
        prepare(channel, () -> {
            // The window's scale is settled before a connection is accepted.
            if (options.socketOptions().get(StandardSocketOptions.SO_RCVBUF) instanceof Integer size) {
                channel.config().setOption(ChannelOption.SO_RCVBUF, size);
            }
            EventLoop loop = sockets().loopFor(channel, netty);
            channel.pipeline().addLast(listener);
            ChannelPromise registered = new DefaultChannelPromise(channel, netty);
            channel.unsafe().register(loop, registered);
            check(registered);
        });
        return listener;
    }

    @Override
    public Operation<DatagramWire> openDatagram(
            InetSocketAddress local, @Nullable InetSocketAddress remote, DatagramOptions options) {
        Sockets kind = sockets();
        try {
            DatagramChannel channel = kind.newDatagram(local, remote != null);
            DatagramWire wire = bind(channel, local, options);
            return once(remote == null ? channel.newSucceededFuture() : channel.connect(remote), wire);
        } catch (IOException | RuntimeException failure) {
            return Operation.failed(SocketFailures.asIo(failure));
        }
    }

    private DatagramWire bind(DatagramChannel channel, InetSocketAddress local, DatagramOptions options)
            throws IOException {
        DatagramChannelWire wire = new DatagramChannelWire(kit);
        prepare(channel, () -> {
            channel.config().setRecvByteBufAllocator(sockets().datagramAllocator(channel));
            channel.config().setBroadcast(options.broadcast());
            reusePortIf(options.reusePort(), channel);
            SocketOptions.set(channel, options.socketOptions());
            channel.pipeline().addLast(wire);
            check(netty.register(channel));
            // A connect binds by itself, and on io_uring Netty would go on giving the wildcard as the address.
            if (options.localAddress() != null) {
                bind(channel, local);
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

    private static void bind(Channel channel, SocketAddress local) throws BindException {
        Throwable failure = channel.bind(local).cause();
        if (failure != null) {
            throw SocketFailures.ofBind(failure);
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
