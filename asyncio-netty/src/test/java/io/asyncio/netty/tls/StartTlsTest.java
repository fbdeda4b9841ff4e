package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.IMPOSTOR;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.ask;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.connect;
import static io.asyncio.netty.tls.TlsKit.echoServer;
import static io.asyncio.netty.tls.TlsKit.host;
import static io.asyncio.netty.tls.TlsKit.open;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.ContextVar;
import io.asyncio.Future;
import io.asyncio.contract.Recorder;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.LineBasedFrameDecoder;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

final class StartTlsTest {
    private static void upgradingEcho(StreamReader reader, StreamWriter writer) throws IOException {
        for (byte[] line; (line = reader.readLine()) != null; ) {
            if (text(line).equals("STARTTLS\n")) {
                writer.write(bytes("GO\n"));
                writer.startTls(SERVER);
            } else {
                writer.write(line);
            }
        }
    }

    private static byte[] clientHello() throws SSLException {
        SSLEngine engine = CLIENT.newEngine("localhost", -1);
        ByteBuffer hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.wrap(ByteBuffer.allocate(0), hello);
        return Arrays.copyOf(hello.array(), hello.position());
    }

    @ParameterizedTest
    @EnumSource
    @Tag("U1")
    void streamsSwitchInPlaceOnBothSidesAndAgainInsideTls(IoBackend backend) throws Exception {
        run(backend, () -> {
            StreamPair peer = open(serve(null, StartTlsTest::upgradingEcho), null);
            assertEquals("plain", ask(peer, "plain"));
            assertNull(peer.writer().sslSession());
            for (String version : List.of("TLSv1.2", "TLSv1.3")) {
                assertEquals("GO", ask(peer, "STARTTLS"));
                peer.writer().startTls(CLIENT.withVersions(version));
                assertEquals(version, peer.writer().sslSession().getProtocol());
                assertEquals("secret", ask(peer, "secret"));
            }
            assertFalse(peer.writer().canWriteEof());
            assertEquals(WriteBufferLimits.TLS, peer.writer().transport().writeBufferLimits());
        });
    }

    @Test
    @Tag("U1")
    void tlsInsideTlsEndsInGoodOrder() throws Exception {
        run(() -> {
            StreamPair peer = open(
                    serve(SERVER, (reader, writer) -> {
                        writer.startTls(SERVER);
                        writer.write(pattern(300_000));
                    }),
                    CLIENT);
            peer.writer().startTls(CLIENT);
            assertArrayEquals(pattern(300_000), peer.reader().readAll());
        });
    }

    @Test
    @Tag("U1")
    void aProtocolKeepsItsTransportAndNoWriteCanLeaveInPlaintextMeanwhile() throws Exception {
        run(() -> {
            Recorder server = new Recorder();
            server.on("made", () -> getRunningLoop().startTls(server.transport, SERVER));
            Recorder plain = connect(serve(null, server), null, new Recorder());
            Recorder secure = new Recorder();
            Future<Transport> upgrade = getRunningLoop().startTls(plain.transport, secure, CLIENT);
            assertMentions(assertThrows(IllegalStateException.class, () -> plain.write("leak")), "startTls");
            assertMentions(assertThrows(IllegalStateException.class, plain.transport::writeEof), "startTls");
            assertThrows(IllegalStateException.class, () -> getRunningLoop().startTls(plain.transport, CLIENT));
            assertSame(plain.transport, await(upgrade));
            plain.write("request");
            server.awaitText("request");
            server.write("reply");
            secure.awaitText("reply");
            plain.assertEvents("made");
            secure.assertEvents("data");
            server.assertEvents("made data");
        });
    }

    @Test
    @Tag("R10")
    void aConnectionKeepsItsContextThroughAHandshakeWhoeverBeginsIt() throws Exception {
        ContextVar<String> who = new ContextVar<>("who");
        run(() -> {
            who.set("server");
            Server server = serve(SERVER, (reader, writer) -> {
                writer.startTls(SERVER);
                writer.write(bytes(who.get()));
            });
            who.set("client");
            Recorder client = new Recorder();
            List<String> seen = new ArrayList<>();
            List.of("made", "data", "lost").forEach(event -> client.on(event, () -> seen.add(who.get())));
            connect(server, CLIENT, client);
            who.set("upgrader");
            await(getRunningLoop().startTls(client.transport, CLIENT));
            assertNull(client.awaitLoss());
            assertEquals("server", client.text());
            assertEquals(List.of("client", "client", "client"), seen);
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("U2")
    void aBacklogOfPlaintextLeavesFirstAndWritingResumes(IoBackend backend) throws Exception {
        byte[] backlog = pattern(8 << 20);
        run(backend, () -> {
            Recorder client = connect(
                    serve(null, (reader, writer) -> {
                        assertArrayEquals(backlog, reader.readExactly(backlog.length));
                        writer.startTls(SERVER);
                        writer.write(bytes("secured"));
                    }),
                    null,
                    new Recorder());
            client.transport.write(backlog);
            await(getRunningLoop().startTls(client.transport, CLIENT));
            assertNull(client.awaitLoss());
            client.assertEvents("made pause resume data eof lost");
            assertEquals("secured", client.text());
        });
    }

    @Test
    @Tag("U3")
    void aHelloThatIsAlreadyInTheServersReaderGoesIntoTheHandshake() throws Exception {
        run(() -> {
            StreamPair peer = open(
                    serve(null, (reader, writer) -> {
                        assertEquals("HEADER\n", text(reader.readLine()));
                        settle();
                        writer.startTls(SERVER);
                        TlsKit.echo(reader, writer);
                    }),
                    null);
            peer.writer().write(bytes("HEADER\n"));
            peer.writer().startTls(CLIENT);
            assertEquals("secret", ask(peer, "secret"));
        });
    }

    @Test
    @Tag("U3")
    void theRestOfAChunkThatABufferedProtocolIsTakingGoesIntoTheHandshake() throws Exception {
        run(() -> {
            List<Integer> updates = new ArrayList<>();
            BufferedProtocol header = new BufferedProtocol() {
                private Transport transport;

                @Override
                public void connectionMade(Transport made) {
                    transport = made;
                }

                @Override
                public ByteBuffer getBuffer(int sizeHint) {
                    return ByteBuffer.allocate(1);
                }

                @Override
                public void bufferUpdated(int count) {
                    updates.add(count);
                    getRunningLoop().startTls(transport, SERVER).addDoneCallback(Future::exception);
                }
            };
            StreamPair peer = open(await(getRunningLoop().createServer(() -> header, "127.0.0.1", 0)), null);
            peer.writer().writeLines(List.of(bytes("!"), clientHello()));
            assertEquals(22, peer.reader().readExactly(1)[0], "the type of a handshake record");
            assertEquals(List.of(1), updates);
        });
    }

    @Test
    @Tag("U3")
    void plaintextSentBehindTheCommandFailsTheServersHandshake() throws Exception {
        run(() -> {
            Future<Boolean> nothingLeft = getRunningLoop().createFuture();
            StreamPair peer = open(
                    serve(null, (reader, writer) -> {
                        reader.readLine();
                        assertMentions(
                                assertThrows(SSLHandshakeException.class, () -> writer.startTls(SERVER)), "not TLS");
                        assertThrows(SSLHandshakeException.class, reader::readLine);
                        assertThrows(SSLHandshakeException.class, () -> reader.read(1));
                        nothingLeft.setResult(true);
                    }),
                    null);
            peer.writer().write(bytes("STARTTLS\nDELETE everything\n"));
            assertTrue(await(nothingLeft));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "injected\n"})
    @Tag("U4")
    void plaintextSentBehindTheAnswerIsNeverReadByTheClientAsProtected(String injected) throws Exception {
        run(() -> {
            StreamPair peer = open(
                    serve(null, (reader, writer) -> {
                        writer.write(bytes("GO\n" + injected));
                        writer.startTls(SERVER);
                    }),
                    null);
            assertEquals("GO\n", text(peer.reader().readLine()));
            assertThrows(SSLHandshakeException.class, () -> peer.writer().startTls(CLIENT));
            assertThrows(SSLHandshakeException.class, () -> peer.reader().read(1));
        });
    }

    @Test
    @Tag("U6")
    void aRefusedCertificateEndsTheConnectionWithTheSameFailure() throws Exception {
        run(() -> {
            Recorder client = connect(echoServer(IMPOSTOR), null, new Recorder());
            var refusal = assertThrows(
                    SSLHandshakeException.class, () -> await(getRunningLoop().startTls(client.transport, CLIENT)));
            assertSame(refusal, client.awaitLoss());
            client.assertEvents("made lost");
        });
    }

    @Test
    @Tag("U6")
    void afterATimeoutReadingAndWaitClosedFailAndDoNotHang() throws Exception {
        run(() -> {
            Recorder silent = new Recorder();
            StreamPair peer = open(serve(null, silent), null);
            Tls impatient = CLIENT.withHandshakeTimeout(Duration.ofMillis(50));
            var failure =
                    assertThrows(SocketException.class, () -> peer.writer().startTls(impatient));
            assertSame(
                    failure,
                    assertThrows(IOException.class, peer.reader()::readLine).getCause());
            assertSame(
                    failure,
                    assertThrows(IOException.class, peer.writer()::waitClosed).getCause());
            silent.awaitLoss();
        });
    }

    @ParameterizedTest
    @CsvSource({"cancel, true", "cancel, false", "close, true", "close, false", "abort, true", "abort, false"})
    @Tag("U6")
    void givingUpEndsTheConnectionAndTheFuture(String how, boolean helloSent) throws Exception {
        run(() -> {
            Recorder silent = new Recorder();
            Recorder client = connect(serve(null, silent), null, new Recorder());
            Future<Transport> upgrade = getRunningLoop().startTls(client.transport, CLIENT);
            if (helloSent) {
                silent.awaitEvent("data");
            }
            switch (how) {
                case "cancel" -> upgrade.cancel();
                case "close" -> client.transport.close();
                default -> client.transport.abort();
            }
            assertEquals(how.equals("cancel"), client.awaitLoss() != null);
            assertTrue(upgrade.isCancelled() || upgrade.exception() instanceof SocketException);
            silent.awaitLoss();
        });
    }

    @Test
    void aConnectionThatHasEndedCannotBeUpgraded() throws Exception {
        run(() -> {
            Server server = serve(null, (reader, writer) -> {});
            StreamPair leftByPeer = open(server, null);
            assertNull(leftByPeer.reader().read(1));
            assertThrows(SocketException.class, () -> leftByPeer.writer().startTls(CLIENT));
            StreamPair closed = open(server, null);
            closed.close();
            assertThrows(SocketException.class, () -> closed.writer().startTls(CLIENT));
        });
    }

    private static StreamPair openHosted(ChannelHandler... handlers) throws Exception {
        return Streams.openConnection("127.0.0.1", host(handlers));
    }

    @Test
    void aStreamHandlerInAHostsPipelineCanUpgrade() throws Exception {
        run(() -> {
            StreamPair peer = openHosted(new StreamHandler(StartTlsTest::upgradingEcho));
            assertEquals("GO", ask(peer, "STARTTLS"));
            peer.writer().startTls(CLIENT);
            assertEquals("secret", ask(peer, "secret"));
        });
    }

    @Test
    void behindAHostsDecoderTheUpgradeIsRefusedByName() throws Exception {
        run(() -> {
            Future<IOException> refusal = getRunningLoop().createFuture();
            openHosted(
                    new LineBasedFrameDecoder(80),
                    new StreamHandler((reader, writer) ->
                            refusal.setResult(assertThrows(IOException.class, () -> writer.startTls(SERVER)))));
            assertMentions(await(refusal), "LineBasedFrameDecoder");
        });
    }

    @Test
    void aMessageStreamCannotBeUpgraded() throws Exception {
        run(() -> {
            Future<IOException> refusal = getRunningLoop().createFuture();
            openHosted(new MessageHandler(
                    ByteBuf.class,
                    stream -> refusal.setResult(assertThrows(
                            IOException.class, () -> await(getRunningLoop().startTls(stream.transport(), SERVER))))));
            assertMentions(await(refusal), "MessageStream", "SslHandler");
        });
    }

    @Test
    @Tag("U3")
    void plaintextIsNotReadAsProtectedBehindAProtocolThatWrapsTheStream() throws Exception {
        run(() -> {
            Future<IOException> refusal = getRunningLoop().createFuture();
            Recorder wrapper = new Recorder().around(new StreamReaderProtocol(new StreamReader(), (reader, writer) -> {
                reader.readLine();
                refusal.setResult(assertThrows(IOException.class, () -> writer.startTls(SERVER)));
            }));
            StreamPair peer = open(serve(null, wrapper), null);
            peer.writer().write(bytes("STARTTLS\nDELETE everything\n"));
            assertMentions(refusal.await(), "not TLS");
        });
    }
}
