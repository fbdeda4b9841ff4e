package io.asyncio.netty.embedding;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.uring.IoUringDatagramChannel;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.util.Version;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A plain Netty app with one loop, on 4.1 or 4.2. */
final class Host implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    private final EventLoopGroup group;
    private final Class<? extends Channel> datagramChannel;
    private final ServerBootstrap server;
    private final List<Channel> channels = new CopyOnWriteArrayList<>();

    private Host(
            EventLoopGroup group,
            Class<? extends ServerChannel> serverChannel,
            Class<? extends Channel> datagramChannel) {
        this.group = group;
        this.datagramChannel = datagramChannel;
        this.server = new ServerBootstrap().group(group).channel(serverChannel);
    }

    static Host start() {
        return start(IoBackend.NIO);
    }

    @SuppressWarnings("deprecation") // The groups that 4.1 has too.
    static Host start(IoBackend io) {
        assumeTrue(io == IoBackend.NIO || (io == IoBackend.EPOLL ? Epoll.isAvailable() : io.isAvailable()));
        assumeTrue(io != IoBackend.IO_URING || isAtLeast(0, 21), "the oldest io_uring polls only when it is idle");
        return switch (io) {
            case NIO ->
                new Host(
                        new io.netty.channel.nio.NioEventLoopGroup(1),
                        NioServerSocketChannel.class,
                        NioDatagramChannel.class);
            case EPOLL ->
                new Host(
                        new io.netty.channel.epoll.EpollEventLoopGroup(1),
                        EpollServerSocketChannel.class,
                        EpollDatagramChannel.class);
            case IO_URING -> OnlyOn42.uring();
        };
    }

    private static final class OnlyOn42 {
        static Host uring() {
            return new Host(
                    new MultiThreadIoEventLoopGroup(1, IoUringIoHandler.newFactory()),
                    IoUringServerSocketChannel.class,
                    IoUringDatagramChannel.class);
        }
    }

    EventLoop netty() {
        return group.next();
    }

    NettyLoop loop() {
        return NettyLoop.attach(netty());
    }

    /** Runs {@code body} as a task on the host's loop, and throws what it throws. */
    void run(Action body) throws Exception {
        try {
            Asyncio.runCoroutineThreadsafe(body, loop()).get();
        } catch (ExecutionException wrapped) {
            if (wrapped.getCause() instanceof Error error) {
                throw error;
            }
            throw (Exception) wrapped.getCause();
        }
    }

    <T> Host childOption(ChannelOption<T> option, T value) {
        server.childOption(option, value);
        return this;
    }

    /** Listens, and returns the port. */
    int serve(Consumer<ChannelPipeline> setUp) {
        Channel listener = server.clone()
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channels.add(channel);
                        setUp.accept(channel.pipeline());
                    }
                })
                .bind(LOOPBACK, 0)
                .syncUninterruptibly()
                .channel();
        channels.add(listener);
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    Channel bindDatagrams(ChannelHandler handler) {
        Channel channel = new Bootstrap()
                .group(group)
                .channel(datagramChannel)
                .handler(handler)
                .bind(LOOPBACK, 0)
                .syncUninterruptibly()
                .channel();
        channels.add(channel);
        return channel;
    }

    @Override
    public void close() {
        if (datagramChannel.getSimpleName().startsWith("IoUring") && !group.isShuttingDown()) {
            shutDownIoUring();
        } else if (isAtLeast(0, 21) || group.isShuttingDown()) {
            group.shutdownGracefully(0, 60, TimeUnit.SECONDS);
        } else {
            // The oldest 4.2 closes its channels only if it polls once more, which a last task and a quiet period see
            // to.
            netty().submit(() -> netty().schedule(() -> {}, 1, TimeUnit.DAYS)
                            .addListener(cancelled -> netty().execute(() -> {})))
                    .syncUninterruptibly();
            group.shutdownGracefully(1, 60_000, TimeUnit.MILLISECONDS);
        }
        if (!group.terminationFuture().awaitUninterruptibly(30, TimeUnit.SECONDS)) {
            throw new AssertionError("The host did not shut down");
        }
    }

    /**
     * With or without this library, Netty's io_uring loop leaves sockets open if it has no quiet period, and can corrupt
     * the native heap if it has one or if another thread wakes it to shut down. So its sockets go first.
     */
    private void shutDownIoUring() {
        netty().execute(() -> {
            channels.forEach(Channel::close);
            Scheduler attached = Scheduler.running();
            if (attached != null) {
                attached.resources().terminateAll("the test is over");
            }
            group.schedule(() -> group.shutdownGracefully(0, 60, TimeUnit.SECONDS), 20, TimeUnit.MILLISECONDS);
        });
    }

    /** Whether the host's Netty is as new as the given patch of its line. */
    static boolean isAtLeast(int patchOf41, int patchOf42) {
        String[] parts =
                Version.identify().get("netty-common").artifactVersion().split("\\.", -1);
        return Integer.parseInt(parts[2]) >= (parts[1].equals("1") ? patchOf41 : patchOf42);
    }

    static void assumeUnixSockets(IoBackend io) {
        assumeTrue(io != IoBackend.NIO || isAtLeast(110, 0));
    }
}
