package io.asyncio.examples.cli;

import io.asyncio.netty.IoBackend;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.uring.IoUringDatagramChannel;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/**
 * The start-up and shutdown of an ordinary Netty app, for the demos that embed asyncio in one.
 *
 * @param group its loops
 * @param serverChannel the type of listener that suits them
 * @param datagramChannel the type of UDP socket that suits them
 */
public record NettyHost(
        EventLoopGroup group,
        Class<? extends ServerChannel> serverChannel,
        Class<? extends DatagramChannel> datagramChannel) {

    public static NettyHost start(IoBackend io, int loops) {
        // Or Netty's own listener on io_uring spins while the process is out of descriptors.
        System.setProperty("io.netty.iouring.acceptMultiShotEnabled", "false");
        io.unavailabilityReason().ifPresent(reason -> {
            throw new UnsupportedOperationException("Cannot run on " + io + ": " + reason);
        });
        return switch (io) {
            case NIO ->
                new NettyHost(
                        group(loops, NioIoHandler.newFactory()),
                        NioServerSocketChannel.class,
                        NioDatagramChannel.class);
            case EPOLL ->
                new NettyHost(
                        group(loops, EpollIoHandler.newFactory()),
                        EpollServerSocketChannel.class,
                        EpollDatagramChannel.class);
            case IO_URING ->
                new NettyHost(
                        group(loops, IoUringIoHandler.newFactory()),
                        IoUringServerSocketChannel.class,
                        IoUringDatagramChannel.class);
        };
    }

    private static EventLoopGroup group(int loops, IoHandlerFactory io) {
        return new MultiThreadIoEventLoopGroup(loops, io);
    }

    /** Binds, and blocks until SIGINT or SIGTERM. */
    public void serve(Endpoint address, AbstractBootstrap<?, ?> bootstrap) throws IOException, InterruptedException {
        Channel listener;
        try {
            listener = bind(address, bootstrap);
        } catch (IOException failure) {
            shutDown();
            throw failure;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            shutDown();
            System.out.println("Stopped");
        }));
        address.announce(((InetSocketAddress) listener.localAddress()).getPort());
        listener.closeFuture().await();
    }

    private static Channel bind(Endpoint address, AbstractBootstrap<?, ?> bootstrap)
            throws IOException, InterruptedException {
        ChannelFuture bound = bootstrap
                .bind(InetAddress.getByName(address.host()), address.port())
                .await();
        if (!bound.isSuccess()) {
            throw new IOException(
                    "Cannot listen on " + address + ": " + bound.cause().getMessage(), bound.cause());
        }
        return bound.channel();
    }

    /** Each loop ends from a timer of its own: woken by another thread to end, Netty's io_uring loop can crash. */
    private void shutDown() {
        group.forEach(loop ->
                loop.schedule(() -> loop.shutdownGracefully(0, 3, TimeUnit.SECONDS), 20, TimeUnit.MILLISECONDS));
        group.terminationFuture().syncUninterruptibly();
    }
}
