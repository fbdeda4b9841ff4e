package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.bytes;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.NettyLoop;
import io.asyncio.support.Logs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.MessageToByteEncoder;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.string.StringEncoder;
import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A message like an earlier one is encoded only at the flush, which its sender cannot tell. */
@Tag("embedding")
final class RoutineSendsTest {
    private static Peer connect(Host host, MessageStream.Session<ByteBuf, Object> session, ChannelHandler... codecs)
            throws IOException {
        return Peer.connect(
                host.serve(pipeline -> pipeline.addLast(codecs).addLast(new MessageHandler(ByteBuf.class, session))));
    }

    private static String sentBy(IoBackend io, MessageStream.Session<ByteBuf, Object> session, ChannelHandler... codecs)
            throws Exception {
        try (Host host = Host.start(io);
                Peer peer = connect(host, session, codecs)) {
            return peer.readAll();
        }
    }

    private static void sendAndFlush(MessageStream<ByteBuf, Object> stream, Object message) throws IOException {
        stream.send(message);
        while (stream.transport().writeBufferSize() > 0) {
            sleep(ZERO);
        }
    }

    private static FullHttpResponse response(String body) {
        return new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.buffer().writeBytes(bytes(body)));
    }

    @ParameterizedTest
    @EnumSource
    void theyKeepTheirPlaceAmongOtherMessagesAndPlainWrites(IoBackend io) throws Exception {
        StringBuilder expected = new StringBuilder();
        String sent = sentBy(
                io,
                stream -> {
                    Random random = new Random(11);
                    for (int i = 0; i < 3000; i++) {
                        String text = i + "x".repeat(random.nextInt(1 << random.nextInt(13)));
                        expected.append(text);
                        switch (random.nextInt(20)) {
                            case 0 -> stream.send(CharBuffer.wrap(text));
                            case 1 -> stream.transport().write(text);
                            case 2, 3 -> sendAndFlush(stream, text);
                            default -> stream.send(text);
                        }
                    }
                },
                new StringEncoder());
        assertEquals(expected.toString(), sent);
    }

    @Test
    void aMessageOfAnotherSizeIsStillRefusedAtOnce() throws Exception {
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, "x".repeat(200));
            sendAndFlush(stream, "a");
            stream.send("aa");
            assertThrows(IllegalArgumentException.class, () -> stream.send(""));
            assertThrows(IllegalArgumentException.class, () -> stream.send("x".repeat(256)));
            assertThrows(IllegalArgumentException.class, () -> stream.send("\u00e9".repeat(200)));
            stream.send("b");
        };
        assertEquals(
                (char) 200 + "x".repeat(200) + "\1a\2aa\1b",
                sentBy(IoBackend.NIO, session, new LengthFieldPrepender(1), new StringEncoder(StandardCharsets.UTF_8)));
    }

    @Test
    void anEncoderOfTheProgramsOwnStillRefusesAtOnce() throws Exception {
        ChannelHandler choosy = new MessageToByteEncoder<String>() {
            @Override
            protected void encode(ChannelHandlerContext ctx, String text, ByteBuf out) {
                out.writeByte('0' + Integer.parseInt(text));
            }
        };
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, "1");
            assertThrows(IllegalArgumentException.class, () -> stream.send("x"));
            stream.send("2");
        };
        assertEquals("12", sentBy(IoBackend.NIO, session, choosy));
    }

    @Test
    void aChangeToThePipelineEndsTheRoutine() throws Exception {
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, "a");
            stream.send("b");
            NettyLoop.onLoop(() -> stream.channel().pipeline().remove(StringEncoder.class));
            assertThrows(IllegalArgumentException.class, () -> stream.send("c"));
        };
        assertEquals("ab", sentBy(IoBackend.NIO, session, new StringEncoder()));
    }

    @Test
    void aMessageLeavesAsItWasSentThoughItsPartsAreUsedAgain() throws Exception {
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            HttpHeaders headers = new DefaultHttpHeaders();
            byte[] body = new byte[1];
            for (int i = 0; i < 6; i++) {
                body[0] = (byte) ('a' + i);
                stream.send(new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1,
                        HttpResponseStatus.OK,
                        Unpooled.wrappedBuffer(body),
                        headers.set("n", i),
                        new DefaultHttpHeaders()));
                if (i == 0) {
                    sleep(ZERO);
                }
            }
        };
        assertEquals(
                "0a1b2c3d4e5f",
                sentBy(IoBackend.NIO, session, new HttpResponseEncoder()).replaceAll("HTTP/1.1 200 OK|n:|\\s", ""));
    }

    /** A response cannot begin inside another. Alone it has a promise of its own, and in a run it has none. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void oneThatIsRefusedAfterAllIsReportedAndCutsTheConnection(int count, Logs logs) throws Exception {
        CompletableFuture<Exception> thrown = new CompletableFuture<>();
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, response("good"));
            sendAndFlush(stream, new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.ACCEPTED));
            for (int i = 0; i < count; i++) {
                stream.send(response("late"));
            }
            thrown.complete(assertThrows(IOException.class, stream::receive));
        };
        try (Host host = Host.start();
                Peer peer = connect(host, session, new HttpResponseEncoder())) {
            assertFalse(peer.readUntilCut().contains("late"));
            String refusal = logs.take("Could not send").getThrown().getMessage();
            assertTrue(refusal.contains("cannot encode this " + DefaultFullHttpResponse.class.getName()), refusal);
            assertTrue(thrown.get().getMessage().contains(refusal), thrown.get()::toString);
        }
    }
}
