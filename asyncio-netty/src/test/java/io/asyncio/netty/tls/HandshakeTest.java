package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.netty.tls.TlsKit.AUTHORITY;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.IMPOSTOR;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.ask;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.clientOf;
import static io.asyncio.netty.tls.TlsKit.connect;
import static io.asyncio.netty.tls.TlsKit.echoServer;
import static io.asyncio.netty.tls.TlsKit.open;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static io.asyncio.netty.tls.TlsKit.serverOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.Action;
import io.asyncio.Task;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoopGroup;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncEvent;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

final class HandshakeTest {
    private static final Duration BRIEF = Duration.ofMillis(50);

    private final List<IOException> observed = new ArrayList<>();
    private final List<SocketAddress> observedPeers = new ArrayList<>();

    private Tls observing(Tls tls) {
        return tls.withHandshakeFailureHandler((peer, failure) -> {
            observedPeers.add(peer);
            observed.add(failure);
        });
    }

    private IOException awaitObserved() {
        until(() -> !observed.isEmpty(), observed);
        settle();
        assertEquals(1, observed.size(), observed.toString());
        return observed.get(0);
    }

    /** Starts a server, connects a client that says nothing, and waits until the factory has been called. */
    private static StreamPair silentClient(List<Server> server, Recorder protocol) throws Exception {
        AsyncEvent made = new AsyncEvent();
        ProtocolFactory<Recorder> factory = () -> {
            made.set();
            return protocol;
        };
        server.add(await(getRunningLoop().createServer(factory, "127.0.0.1", 0, serverOf(SERVER))));
        StreamPair client = open(server.get(0), null);
        made.await();
        return client;
    }

    @Test
    @Tag("L1")
    void theFactoryRunsBeforeTheHandshakeAndConnectionMadeAfterIt() throws Exception {
        run(() -> {
            Recorder protocol = new Recorder();
            protocol.on(
                    "made",
                    () -> assertEquals(
                            "TLSv1.3", protocol.transport.sslSession().getProtocol()));
            StreamPair client = silentClient(new ArrayList<>(), protocol);
            settle();
            protocol.assertEvents("");
            client.writer().startTls(CLIENT);
            protocol.awaitEvent("made");
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L1")
    void aClientThatSpeaksPlaintextReachesNoProtocolAndOnlyTheFailureHandler(IoBackend backend) throws Exception {
        run(backend, () -> {
            Recorder protocol = new Recorder();
            StreamPair client = open(serve(observing(SERVER), protocol), null);
            client.writer().write(bytes("GET /secret HTTP/1.1\r\n\r\n"));
            client.reader().readAll();
            assertMentions(awaitObserved(), "not TLS", "127.0.0.1");
            assertEquals(List.of(client.writer().localAddress()), observedPeers);
            protocol.assertEvents("");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    @Tag("L2")
    void dataThatComesWithTheLastHandshakeMessageWaitsForTheCaller(String version) throws Exception {
        run(() -> {
            Recorder greeter = new Recorder();
            Server server = serve(SERVER, greeter.on("made", () -> greeter.write("hello")));
            Recorder client = connect(server, CLIENT.withVersions(version), new Recorder());
            client.assertEvents("made");
            assertEquals(version, client.transport.sslSession().getProtocol());
            client.awaitText("hello");
        });
    }

    @Test
    @Tag("L4")
    @Tag("L5")
    void anUntrustedCertificateIsRefusedWithAnAlertThatTheServerObserves() throws Exception {
        run(() -> {
            Server server = echoServer(observing(SERVER));
            Recorder client = new Recorder();
            var refusal = assertThrows(SSLHandshakeException.class, () -> connect(server, Tls.client(), client));
            assertMentions(refusal, ":" + server.port(), "trusted authority", "withTrust");
            assertMentions(awaitObserved(), "Received fatal alert");
            client.assertEvents("");
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L5")
    void aClientRefusedForHavingNoCertificateReadsTheAlertThoughItHasWrittenMuch(IoBackend backend) throws Exception {
        run(backend, () -> {
            StreamPair client = open(echoServer(observing(SERVER.withTrust(AUTHORITY.chainFile()))), CLIENT);
            client.writer().write(pattern(100_000));
            assertMentions(
                    assertThrows(SSLException.class, () -> client.reader().read(1)), "Received fatal alert");
            assertInstanceOf(SSLHandshakeException.class, awaitObserved());
        });
    }

    @Test
    @Tag("L4")
    void aSilentServerTimesOutAsAFailureOfTheConnection() throws Exception {
        assertEquals(Duration.ofSeconds(60), CLIENT.handshakeTimeout());
        run(() -> {
            Recorder silent = new Recorder();
            Server server = serve(null, silent);
            var failure = assertThrows(SocketException.class, () -> open(server, CLIENT.withHandshakeTimeout(BRIEF)));
            assertMentions(failure, "handshakeTimeout", BRIEF);
            silent.awaitLoss();
        });
    }

    @Test
    @Tag("L4")
    void aSilentClientIsDroppedAtTheTimeout() throws Exception {
        run(() -> {
            StreamPair client = open(echoServer(observing(SERVER.withHandshakeTimeout(BRIEF))), null);
            assertNull(client.reader().read(1));
            assertMentions(awaitObserved(), "handshakeTimeout");
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L4")
    void anEndOfStreamInMidHandshakeFailsItAtOnce(IoBackend backend) throws Exception {
        run(backend, () -> {
            Server server = serve(null, (reader, writer) -> reader.read(1));
            assertMentions(assertThrows(SocketException.class, () -> open(server, CLIENT)), "handshake", "closed");

            open(echoServer(observing(SERVER)), null).writer().writeEof();
            assertMentions(assertInstanceOf(SocketException.class, awaitObserved()), "closed");
        });
    }

    @Test
    @Tag("C4")
    void cancellingInMidHandshakeClosesTheSocketAndCallsNothing() throws Exception {
        run(() -> {
            Recorder silent = new Recorder();
            Recorder client = new Recorder();
            int port = serve(null, silent).port();
            var connecting =
                    getRunningLoop().createConnection(() -> client, "localhost", port, clientOf(observing(CLIENT)));
            silent.awaitEvent("data");
            connecting.cancel();
            silent.awaitLoss();
            client.assertEvents("");
            assertEquals(List.of(), observed);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("S3")
    void anUnfinishedHandshakeHoldsUpWaitClosedUntilTheClientsAreEnded(boolean abort) throws Exception {
        run(() -> {
            List<Server> started = new ArrayList<>();
            Recorder protocol = new Recorder();
            StreamPair client = silentClient(started, protocol);
            Server server = started.get(0);
            server.close();
            Task<Void> waiting = createTask(server::waitClosed);
            settle();
            assertFalse(waiting.isDone());
            if (abort) {
                server.abortClients();
            } else {
                server.closeClients();
            }
            await(waiting);
            assertNull(client.reader().read(1));
            protocol.assertEvents("");
        });
    }

    @Test
    void theEndOfTheRunEndsAnUnfinishedHandshake() throws Exception {
        try (Socket client = new Socket()) {
            run(() -> {
                AsyncEvent made = new AsyncEvent();
                ProtocolFactory<Recorder> factory = () -> {
                    made.set();
                    return new Recorder();
                };
                Tls patient = observing(SERVER).withHandshakeTimeout(Duration.ofDays(1));
                Server server = await(getRunningLoop().createServer(factory, "127.0.0.1", 0, serverOf(patient)));
                client.connect(server.addresses().get(0));
                made.await();
            });
            assertEquals(-1, client.getInputStream().read());
            assertEquals(List.of(), observed);
        }
    }

    @Test
    void aFailureHandlerThatThrowsIsReportedAndTheServerGoesOn(Logs logs) throws Exception {
        run(() -> {
            Server server = echoServer(SERVER.withHandshakeFailureHandler((peer, failure) -> {
                throw new IllegalStateException("broken");
            }));
            open(server, null).close();
            until(() -> logs.has("handshakeFailureHandler"), "no report");
            assertEquals("next", ask(open(server, CLIENT), "next"));
        });
        assertEquals("broken", logs.take("handshakeFailureHandler").getThrown().getMessage());
    }

    @Test
    void ofTwoAddressesThatBothAnswerOnlyOneGetsAProtocol() throws Exception {
        run(() -> {
            Server server = Streams.startServer(TlsKit::echo, "two.test", 0, serverOf(IMPOSTOR));
            List<Recorder> made = new ArrayList<>();
            ProtocolFactory<Recorder> factory = () -> {
                made.add(new Recorder());
                return made.get(0);
            };
            ConnectOptions eager =
                    clientOf(CLIENT.withServerName("other.test")).withHappyEyeballsDelay(Duration.ofNanos(1));
            await(getRunningLoop().createConnection(factory, "two.test", server.port(), eager));
            made.get(0).write("once");
            made.get(0).awaitText("once");
            assertEquals(1, made.size());
        });
    }

    @Test
    void aGroupOfLoopsServesTls() throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create(2, IoBackend.NIO)) {
            run(() -> {
                try (Server server = await(group.createServer(
                        () -> new StreamReaderProtocol(new StreamReader(), TlsKit::echo),
                        "127.0.0.1",
                        0,
                        serverOf(SERVER)))) {
                    for (String line : List.of("one", "two")) {
                        assertEquals(line, ask(open(server, CLIENT), line));
                    }
                }
            });
        }
    }

    @Test
    void aVirtualLoopRefusesTlsAndNeverFallsBackToPlaintext() throws Exception {
        Virtual.run(() -> {
            Server plain = serve(null, TlsKit::echo);
            StreamPair peer = open(plain, null);
            List<Action> attempts = List.of(
                    () -> echoServer(SERVER),
                    () -> open(plain, CLIENT),
                    () -> peer.writer().startTls(CLIENT));
            for (Action attempt : attempts) {
                assertMentions(assertThrows(UnsupportedOperationException.class, attempt::run), "no TLS", "NettyLoop");
            }
        });
    }
}
