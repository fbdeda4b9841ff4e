package example;

import static io.netty.handler.ssl.ApplicationProtocolConfig.Protocol.ALPN;
import static io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT;
import static io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.Asyncio;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.netty.NettyTls;
import io.asyncio.streams.Streams;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.io.IOException;
import java.util.Random;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
final class BoringSslTest {
    private static ServerOptions serving;
    private static Tls client;

    @BeforeAll
    static void makeContexts(@TempDir File directory) throws Exception {
        String command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
                + " -addext subjectAltName=IP:127.0.0.1";
        assertEquals(0, new ProcessBuilder(command.split(" ")).directory(directory).start().waitFor());
        File chain = new File(directory, "cert.pem");
        File key = new File(directory, "key.pem");
        var h2 = new ApplicationProtocolConfig(ALPN, NO_ADVERTISE, ACCEPT, "h2");
        Tls tls = NettyTls.of(SslContextBuilder.forServer(chain, key)
                .sslProvider(SslProvider.OPENSSL)
                .applicationProtocolConfig(h2)
                .build());
        serving = ServerOptions.DEFAULT.withTls(tls);
        client = NettyTls.of(SslContextBuilder.forClient()
                .sslProvider(SslProvider.OPENSSL)
                .trustManager(chain)
                .applicationProtocolConfig(h2)
                .build());
    }

    @Test
    void itCarriesBytesAgreesOnAProtocolAndChecksTheName() throws Exception {
        byte[] data = new byte[1 << 20];
        new Random(1).nextBytes(data);
        Asyncio.run(() -> {
            try (var server = Streams.startServer((in, out) -> out.write(in.readExactly(data.length)), "127.0.0.1", 0, serving);
                    var peer = Streams.openConnection("127.0.0.1", server.port(), ConnectOptions.DEFAULT.withTls(client))) {
                assertEquals("h2", peer.writer().transport().applicationProtocol());
                peer.writer().write(data);
                assertArrayEquals(data, peer.reader().readExactly(data.length));
                assertNull(peer.reader().read(1));
                var wrong = ConnectOptions.DEFAULT.withTls(client.withServerName("other.test"));
                assertThrows(SSLHandshakeException.class, () -> Streams.openConnection("127.0.0.1", server.port(), wrong));
            }
        });
        assertThrows(IllegalStateException.class, () -> client.withApplicationProtocols("http/1.1"));
    }

    @Test
    void aReplyAfterThePeersCloseNotifyFailsLoudly() throws Exception {
        Asyncio.run(() -> {
            var outcome = Asyncio.getRunningLoop().<Boolean>createFuture();
            try (var server = Streams.startServer(
                    (in, out) -> {
                        try {
                            in.readLine();
                            out.write("too late");
                            out.flush();
                            outcome.setResult(true);
                        } catch (IOException lost) {
                            outcome.setException(lost);
                        }
                    },
                    "127.0.0.1",
                    0,
                    serving)) {
                Streams.openConnection("127.0.0.1", server.port(), ConnectOptions.DEFAULT.withTls(client)).close();
                assertThrows(IOException.class, outcome::await);
            }
        });
    }
}
