package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;

import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.netty.NettyLoopGroup;

public final class ShoutOnEveryCore {
    public static void main(String[] args) throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create()) {
            Asyncio.run(() -> {
                Server server = await(group.startServer(ShoutServer::shout, "127.0.0.1", 0));
                System.out.println("listening on port " + server.port());
                server.serveForever();
            });
        }
    }
}
