package io.asyncio.netty.tls;

import static io.asyncio.contract.Steps.text;
import static io.asyncio.netty.tls.TlsKit.AUTHORITY;
import static io.asyncio.netty.tls.TlsKit.LOCALHOST;
import static io.asyncio.netty.tls.TlsKit.open;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.Asyncio;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The examples of docs/tls.md. */
final class TlsPageTest {
    private Path chain;
    private Path key;
    private Path authority;

    @BeforeEach
    void writeFiles() throws IOException {
        chain = LOCALHOST.chainFile();
        key = LOCALHOST.keyFile();
        authority = AUTHORITY.chainFile();
    }

    @Test
    void aServerAndAClient() throws Exception {
        ServerOptions serverOptions = ServerOptions.DEFAULT.withTls(Tls.server(chain, key));
        ConnectOptions clientOptions =
                ConnectOptions.DEFAULT.withTls(Tls.client().withTrust(authority));
        ClientHandler echo = (reader, writer) -> writer.write(reader.readLine());

        byte[] reply = Asyncio.run(() -> {
            try (Server server = Streams.startServer(echo, "127.0.0.1", 0, serverOptions);
                    StreamPair peer = Streams.openConnection("localhost", server.port(), clientOptions)) {
                peer.writer().write("hello\n");
                return peer.reader().readLine();
            }
        });
        assertEquals("hello\n", text(reply));
    }

    @Test
    void clientCertificates() throws Exception {
        Certified member = AUTHORITY.issue("EC", "member");
        Path clientChain = member.chainFile();
        Path clientKey = member.keyFile();

        Tls server = Tls.server(chain, key).withTrust(authority);
        Tls client = Tls.client().withTrust(authority).withCertificate(clientChain, clientKey);
        ClientHandler greeter = (reader, writer) -> {
            String name = writer.sslSession().getPeerPrincipal().getName();
            writer.write("Hello, " + name);
        };

        run(() -> assertEquals(
                "Hello, CN=member",
                text(open(serve(server, greeter), client).reader().readAll())));
    }

    @Test
    void startTls() throws Exception {
        Tls serverTls = TlsKit.SERVER;
        ClientHandler handler = (reader, writer) -> {
            reader.readLine(); // STARTTLS
            writer.write("go ahead\n");
            writer.startTls(serverTls);
            writer.write("this is protected\n");
        };
        run(() -> assertEquals(
                "this is protected", readProtected(serve(null, handler).port(), TlsKit.CLIENT)));
    }

    static String readProtected(int port, Tls clientTls) throws IOException {
        try (StreamPair peer = Streams.openConnection("localhost", port)) {
            peer.writer().write("STARTTLS\n");
            peer.reader().readLine(); // go ahead
            peer.writer().startTls(clientTls);
            return peer.reader().readUtf8Line();
        }
    }
}
