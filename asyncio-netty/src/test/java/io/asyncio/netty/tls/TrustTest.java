package io.asyncio.netty.tls;

import static io.asyncio.netty.tls.Certified.PASSWORD;
import static io.asyncio.netty.tls.Certified.file;
import static io.asyncio.netty.tls.TlsKit.AUTHORITY;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.IMPOSTOR;
import static io.asyncio.netty.tls.TlsKit.LOCALHOST;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.ask;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.echoServer;
import static io.asyncio.netty.tls.TlsKit.open;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.netty.NettyTls;
import io.asyncio.streams.StreamPair;
import io.asyncio.support.ChildJvm;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.openssl.CertificateTrustBlock;
import org.bouncycastle.openssl.X509TrustedCertificateBlock;
import org.junit.jupiter.api.Test;

/** What the JDK accepts and OpenSSL does not, and the renewal of files. */
final class TrustTest {
    private static void assertTalks(Tls server, Tls client) throws Exception {
        run(() -> assertEquals("hello", ask(open(echoServer(server), client), "hello")));
    }

    private static void assertRefused(Tls server, Tls client, Object... mentions) throws Exception {
        run(() -> assertMentions(
                assertThrows(SSLHandshakeException.class, () -> open(echoServer(server), client)), mentions));
    }

    @Test
    void trustEndsWhenACertificateExpires() throws Exception {
        Certified old = Certified.expiredAuthority("Old");
        Tls server = old.issue("EC", "localhost").server();
        assertRefused(server, old.trustingClient(), "expired");
        Tls bundle = Tls.client().withTrust(file(old.chainPem() + AUTHORITY.chainPem()));
        assertRefused(server, bundle, "expired");
        assertTalks(SERVER, bundle);
        Certified pinned = AUTHORITY.issueExpired("localhost");
        assertRefused(pinned.server(), pinned.trustingClient(), "expired");
    }

    @Test
    void aServerRefusesAnExpiredClientWhateverItsTrustManagerSays() throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(LOCALHOST.store(), PASSWORD);
        X509ExtendedTrustManager trustsAll = mock(X509ExtendedTrustManager.class);
        when(trustsAll.getAcceptedIssuers()).thenReturn(new X509Certificate[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), new TrustManager[] {trustsAll}, null);
        List<IOException> failures = new ArrayList<>();
        Tls server = Tls.server(context)
                .withClientCertificate(Tls.ClientCertificate.OPTIONAL)
                .withHandshakeFailureHandler((peer, failure) -> failures.add(failure));
        assertTalks(server, CLIENT);
        Certified expired = AUTHORITY.issueExpired("client");
        Tls client = CLIENT.withCertificate(expired.chainFile(), expired.keyFile());
        run(() -> assertThrows(IOException.class, () -> ask(open(echoServer(server), client), "hello")));
        assertEquals(1, failures.size());
        assertMentions(failures.get(0), "expired");
    }

    static final class WithTheJvmsStores {
        /** Arguments: the server's key and chain, and the authority of its clients. */
        public static void main(String[] files) throws Exception {
            Tls server = Tls.server(Path.of(files[0]), Path.of(files[0])).withTrust(Path.of(files[1]));
            for (Tls client : List.of(Tls.client(), Tls.client().withTrust(Path.of(files[1])))) {
                try {
                    run(() -> System.out.println(ask(open(echoServer(server), client), "talks")));
                } catch (SSLHandshakeException refusal) {
                    System.out.println(refusal.getMessage().contains("expired") ? "expired" : "refused");
                }
            }
        }
    }

    @Test
    void aClientUsesTheJvmsKeyAndThoseOfItsAuthoritiesThatAreInDate() throws Exception {
        assertEquals(List.of("talks", "talks"), outcomesWithStoresOf(AUTHORITY));
        assertEquals(List.of("expired", "expired"), outcomesWithStoresOf(Certified.expiredAuthority("Old")));
    }

    private static List<String> outcomesWithStoresOf(Certified authority) throws Exception {
        Certified both = authority.issue("EC", "localhost");
        List<String> flags = new ArrayList<>();
        for (var store : Map.of("keyStore", both, "trustStore", authority).entrySet()) {
            Path saved = file("");
            try (OutputStream out = Files.newOutputStream(saved)) {
                store.getValue().store().store(out, PASSWORD);
            }
            flags.add("-Djavax.net.ssl." + store.getKey() + "=" + saved);
            flags.add("-Djavax.net.ssl." + store.getKey() + "Password=" + new String(PASSWORD));
        }
        String[] files = {
            file(both.chainPem() + both.keyPem()).toString(),
            authority.chainFile().toString()
        };
        try (ChildJvm app = ChildJvm.start(flags, WithTheJvmsStores.class, files)) {
            assertEquals(0, app.awaitExit(), app.output());
            return app.output()
                    .lines()
                    .filter(line -> line.matches("talks|expired|refused"))
                    .toList();
        }
    }

    private static String marked(
            Certified authority, Set<ASN1ObjectIdentifier> uses, Set<ASN1ObjectIdentifier> rejections)
            throws Exception {
        return Certified.pem(new X509TrustedCertificateBlock(
                new JcaX509CertificateHolder(authority.chain().get(0)),
                new CertificateTrustBlock("alias", uses, rejections)));
    }

    @Test
    void anAuthorityVouchesOnlyForWhatItsMarksAllow() throws Exception {
        var servers = Set.of(KeyPurposeId.id_kp_serverAuth.toOID());
        var clients = Set.of(KeyPurposeId.id_kp_clientAuth.toOID());
        String other = Certified.authority("Other").chainPem();
        assertTalks(SERVER, CLIENT.withTrust(file(marked(AUTHORITY, servers, clients))));
        for (String unfit : List.of(marked(AUTHORITY, Set.of(), servers), marked(AUTHORITY, clients, Set.of()))) {
            assertRefused(SERVER, CLIENT.withTrust(file(unfit + other)), "rejected");
            assertMentions(assertThrows(IOException.class, () -> CLIENT.withTrust(file(unfit))), "rejected");
        }
    }

    @Test
    void theNameAndDatesAreCheckedBehindATrustManagerThatChecksNothing() throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, new TrustManager[] {mock(X509ExtendedTrustManager.class)}, null);
        Tls client = Tls.client(context);
        assertTalks(SERVER, client);
        assertTalks(SERVER, client.withServerName("127.0.0.1"));
        assertTalks(IMPOSTOR, client.withoutNameCheck());
        assertRefused(IMPOSTOR, client, "other.test", "localhost");
        assertRefused(SERVER, client.withServerName("127.0.0.2"), "127.0.0.2");
        assertRefused(AUTHORITY.issueExpired("localhost").server(), client, "expired");
        assertRefused(AUTHORITY.issue("EC", "*.test").server(), CLIENT.withServerName("a.test"), "a.test");
        Tls wildcard = AUTHORITY.issue("EC", "*.example.test").server();
        assertTalks(wildcard, client.withServerName("A.example.test"));
        assertRefused(wildcard, client.withServerName("a.b.example.test"), "a.b.example.test");
    }

    @Test
    void unusualNames() throws Exception {
        assertTalks(AUTHORITY.issue("EC", "xn--bcher-kva.test").server(), CLIENT.withServerName("bücher.test"));
        assertRefused(SERVER, CLIENT.withServerName("my_db"), "my_db", "underscore");
    }

    @Test
    void reloadRenewsARunningServerAndKeepsTheOldOnAFailure() throws Exception {
        Path both = file(LOCALHOST.chainPem() + LOCALHOST.keyPem());
        Tls tls = Tls.server(both, both);
        Certified renewed = AUTHORITY.issue("EC", "localhost");
        Certified expired = AUTHORITY.issueExpired("localhost");
        run(() -> {
            Server server = echoServer(tls.withVersions("TLSv1.3"));
            StreamPair early = open(server, CLIENT);
            assertEquals("before", ask(early, "before"));
            Files.writeString(both, renewed.chainPem() + renewed.keyPem());
            tls.reload();
            for (String bad :
                    List.of("", LOCALHOST.chainPem() + renewed.keyPem(), expired.chainPem() + expired.keyPem())) {
                Files.writeString(both, bad);
                assertMentions(assertThrows(IOException.class, tls::reload), both);
            }
            try (StreamPair late = open(server, CLIENT)) {
                assertEquals(renewed.chain().get(0), late.writer().sslSession().getPeerCertificates()[0]);
            }
            assertEquals("after", ask(early, "after"));
        });
    }

    @Test
    void aRaggedEndIsAnEndOnlyIfThatWasAskedFor() throws Exception {
        run(() -> {
            Server server = serve(SERVER, (reader, writer) -> {
                writer.write(reader.readLine());
                reader.readLine();
                writer.transport().abort();
            });
            for (boolean ragged : List.of(true, false)) {
                StreamPair peer = open(server, CLIENT.withRaggedEof(ragged));
                assertEquals("hello", ask(peer, "hello"));
                peer.writer().write("bye\n");
                if (ragged) {
                    assertNull(peer.reader().readLine());
                } else {
                    assertThrows(SSLException.class, peer.reader()::readLine);
                }
                peer.writer().transport().abort();
            }
        });
    }

    @Test
    void nettysContextsServeOurOwnServersAndClients() throws Exception {
        Tls server = NettyTls.of(SslContextBuilder.forServer(LOCALHOST.keys().getPrivate(), LOCALHOST.chain())
                .build());
        Tls client = NettyTls.of(
                SslContextBuilder.forClient().trustManager(AUTHORITY.chain()).build());
        assertTalks(server, client);
        assertRefused(IMPOSTOR, client, "localhost");
        assertTalks(IMPOSTOR, client.withoutNameCheck());
    }
}
