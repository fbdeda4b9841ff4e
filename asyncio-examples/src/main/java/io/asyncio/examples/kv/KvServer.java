package io.asyncio.examples.kv;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.net.Server;
import io.asyncio.netty.MessageStream;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisEncoder;
import io.netty.handler.codec.redis.RedisMessage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code kv-server} command. */
@Command(name = "kv-server", description = "Serves PING, GET, SET, DEL, RPUSH and BLPOP. Try it with redis-cli.")
public final class KvServer implements Callable<Integer> {
    @Mixin
    Endpoint address = new Endpoint();

    static Server start(String host, int port) throws IOException {
        Store store = new Store();
        return MessageStream.<CommandDecoder.Request, RedisMessage>startServer(
                client -> new Session(client, store).run(),
                host,
                port,
                CommandDecoder.Request.class,
                () -> List.of(new RedisDecoder(true), new CommandDecoder(), new RedisEncoder()));
    }

    @Override
    public Integer call() throws Exception {
        Asyncio.run(() -> address.serve(start(address.host(), address.port())));
        return 0;
    }
}
