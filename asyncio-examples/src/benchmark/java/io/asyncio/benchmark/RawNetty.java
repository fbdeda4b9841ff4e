package io.asyncio.benchmark;

import io.asyncio.examples.cli.NettyHost;
import io.asyncio.netty.IoBackend;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.DatagramPacket;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.Locale;

/** An echo in plain Netty: no copy, one flush for each read batch. Arguments: IO tcp|lines|udp|tls [CERT KEY]. */
final class RawNetty {
    private RawNetty() {}

    public static void main(String[] args) throws Exception {
        NettyHost host = NettyHost.start(IoBackend.valueOf(args[0].toUpperCase(Locale.ROOT)), 1);
        String kind = args[1];
        SslContext tls = kind.equals("tls")
                ? SslContextBuilder.forServer(new File(args[2]), new File(args[3]))
                        .build()
                : null;
        ChannelHandler echo = new Echo();
        AbstractBootstrap<?, ?> bootstrap = kind.equals("udp")
                ? new Bootstrap()
                        .group(host.group())
                        .channel(host.datagramChannel())
                        .handler(new UdpEcho())
                : new ServerBootstrap()
                        .group(host.group())
                        .channel(host.serverChannel())
                        .childHandler(new ChannelInitializer<>() {
                            @Override
                            protected void initChannel(Channel channel) {
                                if (tls != null) {
                                    channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                                }
                                if (kind.equals("lines")) {
                                    channel.pipeline().addLast(new LineBasedFrameDecoder(65536, false, true));
                                }
                                channel.pipeline().addLast(echo);
                            }
                        });
        Channel channel = bootstrap.bind("127.0.0.1", 0).sync().channel();
        System.out.println("Serving on 127.0.0.1:" + ((InetSocketAddress) channel.localAddress()).getPort());
    }

    @ChannelHandler.Sharable
    private static class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ctx.write(message, ctx.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            ctx.flush();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            ctx.close();
        }
    }

    private static final class UdpEcho extends Echo {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            DatagramPacket packet = (DatagramPacket) message;
            super.channelRead(ctx, new DatagramPacket(packet.content(), packet.sender()));
        }
    }
}
