package io.asyncio.netty.tls;

import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.netty.tls.TlsKit.AUTHORITY;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.IMPOSTOR;
import static io.asyncio.netty.tls.TlsKit.LOCALHOST;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.ask;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.clientOf;
import static io.asyncio.netty.tls.TlsKit.echoServer;
import static io.asyncio.netty.tls.TlsKit.open;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static io.asyncio.netty.tls.TlsKit.serverOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.contract.Steps;
import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.net.Tls.ClientCertificate;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who each side says it is, and what the other makes of that. */
final class IdentityTest {
    enum Route {
        BY_NAME,
        BY_IP_ADDRESS,
        BY_RESOLVED_ADDRESS,
        WITH_OWN_CONTEXT,
        OVER_EXISTING_SOCKET,
        OVER_UNIX_SOCKET,
        START_TLS,
        START_TLS_WITH_OWN_CONTEXT
    }

    @TempDir
    Path directory;

    private StreamPair reach(Route route, Tls serverTls, UnaryOperator<Tls> change) throws Exception {
        Server server = echoServer(serverTls);
        Tls tls = change.apply(route.name().endsWith("OWN_CONTEXT") ? Tls.client(LOCALHOST.context()) : CLIENT);
        return switch (route) {
            case BY_NAME, WITH_OWN_CONTEXT -> open(server, tls);
            case BY_IP_ADDRESS -> Streams.openConnection("127.0.0.1", server.port(), clientOf(tls));
            case BY_RESOLVED_ADDRESS ->
                Streams.openConnection(server.addresses().get(0), clientOf(tls));
            case OVER_EXISTING_SOCKET ->
                Streams.openConnection(
                        SocketChannel.open(server.addresses().get(0)), clientOf(tls.withServerName("localhost")));
            case OVER_UNIX_SOCKET -> {
                Path path = directory.resolve(server.port() + ".sock");
                Streams.startUnixServer(TlsKit::echo, path, serverOf(serverTls));
                yield Streams.openUnixConnection(path, clientOf(tls.withServerName("localhost")));
            }
            case START_TLS, START_TLS_WITH_OWN_CONTEXT -> {
                StreamPair peer = open(server, null);
                peer.writer().startTls(tls);
                yield peer;
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L3")
    @Tag("U5")
    void aTrustedCertificateForAnotherNameIsRefusedUnlessTheCallerOptsOut(Route route) throws Exception {
        run(() -> {
            assertEquals("right", ask(reach(route, SERVER, tls -> tls), "right"));
            var refusal = assertThrows(SSLHandshakeException.class, () -> reach(route, IMPOSTOR, tls -> tls));
            assertMentions(refusal, "No subject alternative");
            assertEquals("any", ask(reach(route, IMPOSTOR, Tls::withoutNameCheck), "any"));
        });
    }

    @Test
    @Tag("L3")
    void withoutTheNameCheckTheChainIsStillChecked() throws Exception {
        run(() -> {
            Server server = echoServer(
                    Certified.authority("Stranger").issue("EC", "localhost").server());
            assertThrows(SSLHandshakeException.class, () -> open(server, CLIENT.withoutNameCheck()));
        });
    }

    @Test
    void afterARefusalEachSideClosesAsSoonAsTheOtherHasEnded() throws Exception {
        run(() -> {
            Server server = echoServer(IMPOSTOR);
            assertThrows(SSLHandshakeException.class, () -> open(server, CLIENT));
            // An alert and two ends have yet to travel. A socket that lingers has a timer.
            for (int trip = 0; trip < 20; trip++) {
                Steps.settle();
            }
            assertEquals(0, Asyncio.getRunningLoop().statistics().timers());
        });
    }

    @Test
    void aSessionMadeWithoutTheNameCheckCannotBeResumedWithIt() throws Exception {
        run(() -> {
            Server server = echoServer(IMPOSTOR);
            assertEquals("ticket", ask(open(server, CLIENT.withoutNameCheck()), "ticket"));
            assertThrows(SSLHandshakeException.class, () -> open(server, CLIENT));
        });
    }

    @Test
    @Tag("L3")
    @Tag("U5")
    void whereThereIsNoHostANameMustBeGiven() throws Exception {
        run(() -> {
            Path path = directory.resolve("s");
            Streams.startUnixServer(TlsKit::echo, path);
            StreamPair plain = Streams.openUnixConnection(path);
            try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
                List<Action> attempts = List.of(
                        () -> Streams.openUnixConnection(path, clientOf(CLIENT)),
                        () -> Streams.openConnection(socket, clientOf(CLIENT)),
                        () -> plain.writer().startTls(CLIENT));
                for (Action attempt : attempts) {
                    assertMentions(assertThrows(IllegalArgumentException.class, attempt::run), "withServerName");
                }
            }
            assertEquals("unharmed", ask(plain, "unharmed"));
        });
    }

    @Test
    @Tag("L3")
    void settingsForTheWrongSideOrWithNoMeaningAreRefusedAtOnce() throws Exception {
        assertMentions(assertThrows(IllegalArgumentException.class, () -> serverOf(CLIENT)), "Tls.server");
        assertMentions(assertThrows(IllegalArgumentException.class, () -> clientOf(SERVER)), "Tls.client");
        assertThrows(IllegalArgumentException.class, SERVER::withoutNameCheck);
        assertThrows(IllegalArgumentException.class, () -> CLIENT.withServerName(""));
        assertThrows(IllegalArgumentException.class, () -> CLIENT.withVersions("TLS1.3"));
        assertThrows(IllegalArgumentException.class, () -> CLIENT.withApplicationProtocols(""));
        assertThrows(IllegalArgumentException.class, () -> CLIENT.withHandshakeTimeout(Duration.ZERO));
        assertMentions(
                assertThrows(
                        IllegalStateException.class, () -> SERVER.withClientCertificate(ClientCertificate.REQUIRED)),
                "withTrust");
        assertThrows(IllegalStateException.class, () -> Tls.server(SSLContext.getInstance("TLS")));
        Tls given = Tls.client(LOCALHOST.context());
        assertMentions(
                assertThrows(IllegalStateException.class, () -> given.withTrust(AUTHORITY.chainFile())), "SSLContext");
    }

    @ParameterizedTest
    @CsvSource({"localhost, [localhost]", "Other.test., [Other.test]", "127.0.0.1, []", "[::1], []"})
    void namesAreSentAsSniAndAddressesAreNot(String name, String sent) throws Exception {
        run(() -> {
            Server server = serve(SERVER, (reader, writer) -> {
                List<String> names = ((ExtendedSSLSession) writer.sslSession())
                        .getRequestedServerNames().stream()
                                .map(each -> ((SNIHostName) each).getAsciiName())
                                .toList();
                writer.write(bytes(names.toString()));
            });
            assertEquals(
                    sent,
                    text(open(server, CLIENT.withServerName(name).withoutNameCheck())
                            .reader()
                            .readAll()));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aServerPicksItsCertificateByNameWhateverTheTypeOfKey(String version) throws Exception {
        Tls several = SERVER;
        for (Certified each : List.of(AUTHORITY.issue("EC", "*.wild.test"), AUTHORITY.issue("RSA", "rsa.wild.test"))) {
            several = several.withCertificate(each.chainFile(), each.keyFile());
        }
        Tls tls = several.withVersions(version);
        run(() -> {
            Server server = echoServer(tls);
            for (var asked : Map.of(
                            "rsa.wild.test",
                            "rsa.wild.test",
                            "a.wild.test",
                            "*.wild.test",
                            "a.b.wild.test",
                            "localhost")
                    .entrySet()) {
                StreamPair peer =
                        open(server, CLIENT.withServerName(asked.getKey()).withoutNameCheck());
                assertEquals(
                        "CN=" + asked.getValue(),
                        peer.writer().sslSession().getPeerPrincipal().getName());
            }
        });
    }

    @Test
    void alpnGivesBothSidesTheServersChoiceAndFailsWhereThereIsNone() throws Exception {
        run(() -> {
            Server server = serve(
                    SERVER.withApplicationProtocols("h2", "http/1.1"),
                    (reader, writer) ->
                            writer.write(bytes(String.valueOf(writer.transport().applicationProtocol()))));
            StreamPair peer = open(server, CLIENT.withApplicationProtocols("http/1.1", "h2"));
            assertEquals("h2", text(peer.reader().readAll()));
            assertEquals("h2", peer.writer().transport().applicationProtocol());
            assertEquals("null", text(open(server, CLIENT).reader().readAll()));
            var refusal = assertThrows(
                    SSLHandshakeException.class, () -> open(server, CLIENT.withApplicationProtocols("imap")));
            assertMentions(refusal, "no_application_protocol");
        });
    }

    private static String whoAmI(Tls serverTls, Tls clientTls) throws IOException {
        Server server = serve(serverTls, (reader, writer) -> {
            try {
                writer.write(bytes(writer.sslSession().getPeerPrincipal().getName()));
            } catch (SSLPeerUnverifiedException anonymous) {
                writer.write(bytes("nobody"));
            }
        });
        return text(open(server, clientTls).reader().readAll());
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aServerWithTrustAdmitsOnlyClientsThatItsAuthorityCertified(String version) throws Exception {
        Certified member = AUTHORITY.issue("EC", "member");
        Certified forged = Certified.authority("Test authority").issue("EC", "member");
        Tls known = CLIENT.withCertificate(member.chainFile(), member.keyFile());
        Tls forger = CLIENT.withCertificate(forged.chainFile(), forged.keyFile());
        Tls required = SERVER.withVersions(version).withTrust(AUTHORITY.chainFile());
        Tls optional = required.withClientCertificate(ClientCertificate.OPTIONAL);
        run(() -> {
            assertEquals("CN=member", whoAmI(required, known));
            assertThrows(SSLException.class, () -> whoAmI(required, CLIENT));
            assertThrows(SSLException.class, () -> whoAmI(required, forger));
            assertEquals("CN=member", whoAmI(optional, known));
            assertEquals("nobody", whoAmI(optional, CLIENT));
            assertThrows(SSLException.class, () -> whoAmI(optional, forger));
            assertEquals("nobody", whoAmI(SERVER, known));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void aClientWithSeveralCertificatesPresentsOneFromAnAuthorityThatTheServerNames(String version) throws Exception {
        Certified elsewhere = Certified.authority("Another authority").issue("EC", "stranger");
        Certified member = AUTHORITY.intermediate("Department").issue("EC", "member");
        Tls client = CLIENT.withCertificate(elsewhere.chainFile(), elsewhere.keyFile())
                .withCertificate(member.chainFile(), member.keyFile());
        Tls server = SERVER.withVersions(version).withTrust(AUTHORITY.chainFile());
        run(() -> assertEquals("CN=member", whoAmI(server, client)));
    }

    @Test
    void anExpiredCertificateIsRefusedAsSuch() throws Exception {
        Tls expired = AUTHORITY.issueExpired("localhost").server();
        run(() -> assertMentions(
                assertThrows(SSLHandshakeException.class, () -> open(echoServer(expired), CLIENT)),
                "has expired",
                "NotAfter"));
    }

    @Test
    void anIpv6AddressIsCheckedAsAName() throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null, "IPv6 is off");
        Tls own = AUTHORITY.issue("EC", "::1").server();
        run(() -> {
            int right =
                    Streams.startServer(TlsKit::echo, "::1", 0, serverOf(own)).port();
            int wrong = Streams.startServer(TlsKit::echo, "::1", 0, serverOf(SERVER))
                    .port();
            for (String host : List.of("::1", "[::1]")) {
                assertEquals("six", ask(Streams.openConnection(host, right, clientOf(CLIENT)), "six"));
                assertThrows(SSLHandshakeException.class, () -> Streams.openConnection(host, wrong, clientOf(CLIENT)));
            }
        });
    }

    @Test
    void bothSidesWorkFromTheCallersOwnContexts() throws Exception {
        Tls server = Tls.server(LOCALHOST.context()).withClientCertificate(ClientCertificate.REQUIRED);
        run(() -> assertEquals(
                "CN=member",
                whoAmI(server, Tls.client(AUTHORITY.issue("EC", "member").context()))));
    }
}
