package io.asyncio.examples.chat;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.net.Server;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code chat-server} command. */
@Command(name = "chat-server", description = "Sends each client's lines to all the others. Join with nc.")
public final class ChatServer implements Callable<Integer> {
    @Mixin
    Endpoint address = new Endpoint();

    @Option(
            names = "--idle",
            paramLabel = "SECONDS",
            description = "Dismiss a client that is silent so long. Default: 3600.")
    long idleSeconds = 3600;

    static Server start(String host, int port, Duration idleTimeout) throws Exception {
        Room room = new Room();
        return await(getRunningLoop().createServer(() -> new Member(room, idleTimeout), host, port));
    }

    @Override
    public Integer call() throws Exception {
        if (idleSeconds < 1) {
            throw new IllegalArgumentException("--idle must be 1 or more, not " + idleSeconds);
        }
        Asyncio.run(() -> address.serve(start(address.host(), address.port(), Duration.ofSeconds(idleSeconds))));
        return 0;
    }
}
