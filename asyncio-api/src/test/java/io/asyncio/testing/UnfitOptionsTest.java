package io.asyncio.testing;

import io.asyncio.Asyncio;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.Streams;
import io.asyncio.support.OnAnyLoop;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An option that cannot apply is refused, not ignored. */
final class UnfitOptionsTest extends OnAnyLoop {
    private static final Path SOCKET = Path.of("some.sock");

    @Test
    @Tag("C7")
    void aUnixSocketHasNoRouteNoKeepAliveAndNoPort() throws Exception {
        run(() -> {
            Map.of(
                            "localAddress", ConnectOptions.DEFAULT.withLocalAddress("127.0.0.1", 0),
                            "happyEyeballsDelay", ConnectOptions.DEFAULT.withHappyEyeballsDelay(Duration.ofSeconds(1)),
                            "keepAlive", ConnectOptions.DEFAULT.withKeepAlive(true))
                    .forEach((name, options) -> assertFails(
                            IllegalArgumentException.class, name, () -> Streams.openUnixConnection(SOCKET, options)));
            Map.of(
                            "reusePort", ServerOptions.DEFAULT.withReusePort(true),
                            "keepAlive", ServerOptions.DEFAULT.withKeepAlive(true))
                    .forEach((name, options) -> assertFails(
                            IllegalArgumentException.class,
                            name,
                            () -> Streams.startUnixServer((reader, writer) -> {}, SOCKET, options)));
        });
    }

    @Test
    @Tag("C7")
    void anExistingSocketHasItsRouteAndNoListener() throws Exception {
        try (java.nio.channels.SocketChannel socket = java.nio.channels.SocketChannel.open()) {
            run(() -> {
                assertFails(
                        IllegalArgumentException.class,
                        "localAddress",
                        () -> Streams.openConnection(socket, ConnectOptions.DEFAULT.withLocalAddress("127.0.0.1", 0)));
                assertFails(
                        IllegalArgumentException.class,
                        "maxConnections",
                        () -> Asyncio.getRunningLoop()
                                .connectAcceptedSocket(
                                        () -> new Protocol() {}, socket, ServerOptions.DEFAULT.withMaxConnections(1)));
            });
        }
    }
}
