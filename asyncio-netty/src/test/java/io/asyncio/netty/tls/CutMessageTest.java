package io.asyncio.netty.tls;

import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.clientOf;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageStream;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
}
