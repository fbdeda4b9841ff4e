package io.asyncio.netty.tls;

import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.clientOf;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.contract.Steps;
import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.ssl.SslHandler;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A decoder completes its last message at any end of the input. After a cut, that message must not be received. */
final class CutMessageTest {
    private static final byte[] ENDS_WITH_THE_CONNECTION = bytes("HTTP/1.0 200 OK\r\n\r\nthe first half");

    private static MessageStream<FullHttpResponse, Object> http(int port, Tls tls) throws IOException {
        return MessageStream.connect(
                new InetSocketAddress("127.0.0.1", port),
                clientOf(tls),
                FullHttpResponse.class,
                new HttpResponseDecoder(),
                new HttpObjectAggregator(100));
    }

    private static void answerInPartAndReset(ServerSocket listener) throws IOException {
        try (Socket accepted = listener.accept()) {
            accepted.getOutputStream().write(ENDS_WITH_THE_CONNECTION);
            settle();
            accepted.setSoLinger(true, 0);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L7")
    void anEndWithoutCloseNotifyCompletesNoMessage(IoBackend backend) throws Exception {
        run(backend, () -> {
            Server server = serve(SERVER, (reader, writer) -> {
                reader.readExactly(1);
                writer.write(ENDS_WITH_THE_CONNECTION);
                writer.flush();
                writer.transport().abort();
            });
            try (var http = http(server.port(), CLIENT)) {
                http.send(Unpooled.wrappedBuffer(bytes("?")));
                assertMentions(assertThrows(SSLException.class, http::receive), "close_notify");
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "part"})
    void aCleanEndWithinAMessageOfKnownLengthIsThrownBehindAWholeOne(String body) throws Exception {
        String head = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n";
        run(() -> {
            Server server = serve(SERVER, (reader, writer) -> writer.write(head + "whole" + head + body));
            try (var http = http(server.port(), CLIENT)) {
                assertEquals(5, http.receive().content().readableBytes());
                assertThrows(EOFException.class, http::receive);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aResetCompletesNoMessage(IoBackend backend) throws Exception {
        run(backend, () -> {
            try (var listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                    var http = http(listener.getLocalPort(), null)) {
                answerInPartAndReset(listener);
                assertThrows(IOException.class, http::receive);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aResetThatASendFindsFirstCompletesNoMessage(IoBackend backend) throws Exception {
        run(backend, () -> {
            try (var listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                    var http = http(listener.getLocalPort(), null)) {
                answerInPartAndReset(listener);
                assertThrows(IOException.class, () -> http.send(Unpooled.wrappedBuffer(new byte[1 << 20])));
                assertThrows(IOException.class, http::receive);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("E3")
    void tlsThatASessionPutsFirstStillTellsAnEndFromACut(boolean returns) throws Exception {
        run(() -> {
            Steps.catchReports();
            Server server = MessageStream.startServer(
                    stream -> {
                        stream.receive();
                        stream.send(Unpooled.wrappedBuffer(bytes("go\n")));
                        NettyLoop.onLoop(
                                () -> stream.channel().pipeline().addFirst(new SslHandler(SERVER.newEngine())));
                        stream.receive();
                        stream.send(Unpooled.wrappedBuffer(bytes("reply")));
                        if (!returns) {
                            throw new IllegalStateException("broken");
                        }
                    },
                    "127.0.0.1",
                    0,
                    ByteBuf.class,
                    List::of);
            try (StreamPair peer = Streams.openConnection("127.0.0.1", server.port())) {
                peer.writer().write(bytes("?"));
                peer.reader().readLine();
                peer.writer().startTls(CLIENT);
                peer.writer().write(bytes("?"));
                if (returns) {
                    assertArrayEquals(bytes("reply"), peer.reader().readAll());
                } else {
                    assertThrows(IOException.class, peer.reader()::readAll);
                }
            }
        });
    }
}
