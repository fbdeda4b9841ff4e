/** Runs asyncio on Netty: on a loop of its own, or inside an existing Netty app. */
@SuppressWarnings("requires-automatic") // Reactor and Micrometer, which are optional.
module io.asyncio.netty {
    requires transitive io.asyncio;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires io.netty.codec;
    requires transitive io.netty.handler;
    requires io.netty.transport.unix.common;
    requires static io.netty.codec.haproxy;
    requires static io.netty.codec.http;
    requires static io.netty.codec.http2;
    requires static io.netty.transport.classes.epoll;
    requires static io.netty.transport.classes.io_uring;
    requires static io.netty.transport.classes.kqueue;
    requires static micrometer.core;
    requires static org.bouncycastle.pkix;
    requires static org.bouncycastle.provider;
    requires static org.reactivestreams;
    requires static reactor.core;

    exports io.asyncio.netty;
    exports io.asyncio.netty.micrometer;
    exports io.asyncio.netty.reactor;

    provides io.asyncio.internal.provider.LoopProvider with
            io.asyncio.netty.internal.provider.NettyLoopProvider;
    provides io.asyncio.internal.tls.PemParser with
            io.asyncio.netty.internal.provider.BouncyCastlePemParser;
}
