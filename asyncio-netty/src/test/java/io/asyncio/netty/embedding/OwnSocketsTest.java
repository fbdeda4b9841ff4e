package io.asyncio.netty.embedding;

import static io.asyncio.contract.Steps.pattern;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an attached loop opens by itself, with the host's version of Netty. */
@Tag("embedding")
final class OwnSocketsTest {
    @ParameterizedTest
    @EnumSource
    void aUnixConnectionCarriesAFileBeforeAndAfterStartTls(IoBackend io, @TempDir Path directory) throws Exception {
        Host.assumeUnixSockets(io);
        byte[] content = pattern(1 << 20);
        Path socket = directory.resolve("s");
        try (Host host = Host.start(io);
                FileChannel file = FileChannel.open(Files.write(directory.resolve("content"), content))) {
            host.run(() -> {
                ClientHandler sender = (reader, writer) -> {
                    writer.sendFile(file);
                    writer.startTls(TlsKit.SERVER);
                    writer.sendFile(file);
                };
                try (Server server = Streams.startUnixServer(sender, socket);
                        StreamPair peer = Streams.openUnixConnection(socket)) {
                    assertArrayEquals(content, peer.reader().readExactly(content.length));
                    peer.writer().startTls(TlsKit.CLIENT.withServerName("localhost"));
                    assertArrayEquals(content, peer.reader().readAll());
                }
            });
        }
        assertFalse(Files.exists(socket));
    }

    @Test
    void aCertificateForAnotherNameIsRefused() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                ServerOptions options = ServerOptions.DEFAULT.withTls(TlsKit.SERVER);
                Server server = Streams.startServer((reader, writer) -> {}, Host.LOOPBACK, 0, options);
                ConnectOptions other = ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT.withServerName("other.test"));
                assertThrows(
                        SSLHandshakeException.class, () -> Streams.openConnection(Host.LOOPBACK, server.port(), other));
            });
        }
    }
}
