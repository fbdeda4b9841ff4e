package io.asyncio.examples.gateway;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import io.asyncio.netty.NettyLoop;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** An ordinary Netty handler, which answers one request on each connection. Only {@link #product} uses asyncio. */
final class Routes extends SimpleChannelInboundHandler<FullHttpRequest> {
    private final Duration deadline;
    private boolean asked;

    Routes(Duration deadline) {
        this.deadline = deadline;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, FullHttpRequest request) {
        if (asked) {
            return;
        }
        asked = true;
        try {
            route(ctx, request);
        } catch (IllegalArgumentException mistake) {
            new Reply(BAD_REQUEST, "Bad request: " + mistake.getMessage()).sendTo(ctx);
        }
    }

    private void route(ChannelHandlerContext ctx, FullHttpRequest request) {
        if (request.decoderResult().isFailure()) {
            throw new IllegalArgumentException("it is not HTTP");
        }
        QueryStringDecoder uri = new QueryStringDecoder(request.uri());
        switch (uri.path()) {
            case "/product" -> product(ctx, new ProductPage(own(ctx, "price", uri), own(ctx, "stock", uri)));
            case "/price" -> backEnd(ctx, "price", "12 euros", millis(uri, "price"));
            case "/stock" -> backEnd(ctx, "stock", "3 in stock", millis(uri, "stock"));
            default -> new Reply(NOT_FOUND, "Try /product").sendTo(ctx);
        }
    }

    private void product(ChannelHandlerContext ctx, ProductPage page) {
        NettyLoop.createTaskFor(ctx.channel(), () -> page.render(deadline).sendTo(ctx));
    }

    /** Stands in for another service. */
    private static void backEnd(ChannelHandlerContext ctx, String name, String answer, int delay) {
        Future<?> work = ctx.executor().schedule(() -> new Reply(OK, answer).sendTo(ctx), delay, TimeUnit.MILLISECONDS);
        ctx.channel().closeFuture().addListener(callerLeft -> {
            if (work.cancel(false)) {
                System.out.println("The " + name + " back end was called off");
            }
        });
    }

    /** Where this same app plays a back end, with the delay that the client asked for. */
    private static URI own(ChannelHandlerContext ctx, String name, QueryStringDecoder uri) {
        String self =
                NetUtil.toSocketAddressString((InetSocketAddress) ctx.channel().localAddress());
        return URI.create("http://" + self + "/" + name + "?" + name + "=" + millis(uri, name));
    }

    private static int millis(QueryStringDecoder uri, String name) {
        String value = uri.parameters().getOrDefault(name, List.of("0")).get(0);
        if (!value.matches("\\d{1,6}")) {
            throw new IllegalArgumentException(name + " must be from 0 to 999999 milliseconds, not " + value);
        }
        return Integer.parseInt(value);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (!(cause instanceof IOException)) {
            System.err.println("Closing " + ctx.channel() + ": " + cause);
        }
        ctx.close();
    }
}
