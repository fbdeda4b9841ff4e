package io.asyncio.examples.proxy;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.streams.Streams;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code proxy} command. */
@Command(name = "proxy", description = "Forwards each TCP client to one server.")
public final class Proxy implements Callable<Integer> {
    @Mixin
    Endpoint address = new Endpoint();

    @Option(names = "--to-host", paramLabel = "HOST", description = "The server's. Default: ${DEFAULT-VALUE}.")
    String targetHost = "127.0.0.1";

    @Option(names = "--to-port", paramLabel = "PORT", required = true, description = "The server's.")
    int targetPort;

    @Override
    public Integer call() throws Exception {
        if (targetPort < 1 || targetPort > 65_535) {
            throw new IllegalArgumentException("--to-port must be from 1 to 65535, not " + targetPort);
        }
        Relay relay = new Relay(targetHost, targetPort);
        Asyncio.run(() -> address.serve(Streams.startServer(relay, address.host(), address.port())));
        return 0;
    }
}
