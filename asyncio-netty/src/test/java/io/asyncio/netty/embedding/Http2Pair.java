package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;

import io.asyncio.netty.NettyLoop;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import java.util.function.Consumer;

/** An HTTP/2 connection over loopback, with both ends on the running loop. */
public final class Http2Pair {
    private Http2Pair() {}

    public static ChannelHandler with(Consumer<ChannelPipeline> setUp) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                setUp.accept(channel.pipeline());
            }
        };
    }

    /** Suspends until connected, and returns the client's connection. */
    public static Channel connect(Consumer<ChannelPipeline> serverStream) throws Exception {
        io.netty.channel.EventLoop netty = NettyLoop.running().netty();
        ChannelFuture bound = new ServerBootstrap()
                .group(netty)
                .channel(NioServerSocketChannel.class)
                .childHandler(with(pipeline -> pipeline.addLast(
                        Http2FrameCodecBuilder.forServer().build(),
                        new Http2MultiplexHandler(with(serverStream)),
                        new Quiet())))
                .bind(Host.LOOPBACK, 0);
        await(bound);
        ChannelFuture connected = new Bootstrap()
                .group(netty)
                .channel(NioSocketChannel.class)
                .handler(with(pipeline -> pipeline.addLast(
                        Http2FrameCodecBuilder.forClient().build(),
                        new Http2MultiplexHandler(new ChannelInboundHandlerAdapter()),
                        new Quiet())))
                .connect(bound.channel().localAddress());
        await(connected);
        return connected.channel();
    }

    public static Http2StreamChannel open(Channel connection, Consumer<ChannelPipeline> setUp) throws Exception {
        return await(
                new Http2StreamChannelBootstrap(connection).handler(with(setUp)).open());
    }

    public static Http2HeadersFrame request(boolean endStream) {
        return new DefaultHttp2HeadersFrame(
                new DefaultHttp2Headers().method("PUT").path("/").scheme("http"), endStream);
    }

    public static Http2HeadersFrame response() {
        return new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200"));
    }

    /** The loss of a connection is for its streams to tell. */
    private static final class Quiet extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            ctx.close();
        }
    }
}
