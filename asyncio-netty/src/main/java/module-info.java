/** Runs asyncio on Netty: on a loop of its own, or inside an existing Netty app. */
module io.asyncio.netty {
    requires transitive io.asyncio;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires io.netty.codec;
    requires io.netty.handler;
    requires io.netty.transport.unix.common;
    requires org.bouncycastle.pkix;
    requires org.bouncycastle.provider;
    requires static io.netty.codec.haproxy;
    requires static io.netty.codec.http2;
    requires static io.netty.transport.classes.epoll;
    requires static io.netty.transport.classes.io_uring;
    requires static io.netty.transport.classes.kqueue;

    exports io.asyncio.netty;

    provides io.asyncio.internal.provider.LoopProvider with
            io.asyncio.netty.internal.provider.NettyLoopProvider;
    provides io.asyncio.internal.tls.PemParser with
            io.asyncio.netty.internal.provider.BouncyCastlePemParser;
}
