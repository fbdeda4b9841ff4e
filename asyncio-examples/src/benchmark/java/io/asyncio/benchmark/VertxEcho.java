package io.asyncio.benchmark;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;

/** An echo in Vert.x, on one event loop and its native transport. */
final class VertxEcho {
    private VertxEcho() {}

    public static void main(String[] args) {
        Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setPreferNativeTransport(true))
                .createNetServer()
                .connectHandler(socket -> socket.pipeTo(socket))
                .listen(0, "127.0.0.1")
                .onSuccess(server -> System.out.println("Serving on 127.0.0.1:" + server.actualPort()))
                .onFailure(Throwable::printStackTrace);
    }
}
