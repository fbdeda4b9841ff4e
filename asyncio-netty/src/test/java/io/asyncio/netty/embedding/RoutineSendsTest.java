package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.bytes;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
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
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.string.StringEncoder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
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
                            case 0 -> stream.send(new StringBuilder(text));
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
    void aLargerMessageIsStillRefusedAtOnce() throws Exception {
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, "x".repeat(200));
            stream.send("a");
            assertThrows(IllegalArgumentException.class, () -> stream.send("\u00e9".repeat(200)));
            stream.send("b");
        };
        assertEquals(
                (char) 200 + "x".repeat(200) + "\1a\1b",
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
    void aMessageThatItsSenderKeepsLeavesAsItWasSent() throws Exception {
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, response("body"));
            FullHttpResponse kept = response("body");
            for (int i = 0; i < 3; i++) {
                kept.headers().set("n", i);
                stream.send(kept.retain());
            }
            kept.release();
        };
        assertEquals(
                List.of("n: 0", "n: 1", "n: 2"),
                sentBy(IoBackend.NIO, session, new HttpResponseEncoder())
                        .lines()
                        .filter(line -> line.startsWith("n: "))
                        .toList());
    }

    /** A response cannot begin inside another. Alone it has a promise of its own, and in a run it has none. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void oneThatIsRefusedAfterAllIsReportedAndCutsTheConnection(int count, Logs logs) throws Exception {
        List<FullHttpResponse> late = new ArrayList<>();
        CompletableFuture<Exception> thrown = new CompletableFuture<>();
        MessageStream.Session<ByteBuf, Object> session = stream -> {
            sendAndFlush(stream, response("first"));
            sendAndFlush(stream, new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.ACCEPTED));
            for (int i = 0; i < count; i++) {
                late.add(response("late"));
                stream.send(late.get(i));
            }
            thrown.complete(assertThrows(Exception.class, stream::receive));
        };
        try (Host host = Host.start();
                Peer peer = connect(host, session, new HttpResponseEncoder())) {
            assertTrue(!peer.readUntilCut().contains("late"));
            String refusal = logs.take("Could not send").getThrown().getMessage();
            assertTrue(refusal.contains("cannot encode this " + DefaultFullHttpResponse.class.getName()), refusal);
            assertTrue(thrown.get().getMessage().contains(refusal), thrown.get()::toString);
            assertEquals(0, late.stream().mapToInt(FullHttpResponse::refCnt).sum());
        }
    }
}
