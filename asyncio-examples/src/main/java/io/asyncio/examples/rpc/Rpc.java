package io.asyncio.examples.rpc;

import static io.asyncio.Asyncio.race;

import io.asyncio.AsyncSequence;
import io.asyncio.Asyncio;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.streams.Streams;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code rpc} command. */
@Command(name = "rpc", description = "With no call, serves. Otherwise makes the calls at once, and prints the replies.")
public final class Rpc implements Callable<Integer> {
    private static final int MOST_AT_ONCE = 100;

    @Mixin
    Endpoint address = new Endpoint();

    @Option(names = "--timeout", paramLabel = "MILLISECONDS", description = "For each call. Default: 5000.")
    long timeout = 5000;

    @Parameters(paramLabel = "CALL", description = "ping, 'echo TEXT' or 'sleep MILLISECONDS'.")
    List<String> requests = List.of();

    @Override
    public Integer call() throws Exception {
        if (requests.isEmpty()) {
            Asyncio.run(() -> address.serve(Streams.startServer(RpcServer::serve, address.host(), address.port())));
        } else {
            RpcClient client = new RpcClient(address.host(), address.port());
            Asyncio.run(() -> race(client::keepConnected, () -> printReplies(client)));
        }
        return 0;
    }

    private void printReplies(RpcClient client) throws Exception {
        AsyncSequence.of(requests)
                .mapConcurrent(MOST_AT_ONCE, request -> {
                    try {
                        return client.call(request, Duration.ofMillis(timeout));
                    } catch (TimeoutException late) {
                        throw new TimeoutException(
                                "No reply to '" + request + "' in " + timeout + " ms; " + client.state());
                    }
                })
                .forEach(System.out::println);
    }
}
