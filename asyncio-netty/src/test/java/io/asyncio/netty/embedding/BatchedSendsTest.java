package io.asyncio.netty.embedding;

import static io.asyncio.contract.Steps.bytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.LengthFieldPrepender;
import java.io.ByteArrayOutputStream;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Short messages of one pass leave in one buffer, which no peer and no handler can tell. */
@Tag("embedding")
final class BatchedSendsTest {
    private static void assertSends(
            byte[] expected, IoBackend io, MessageStream.Session<ByteBuf, ByteBuf> session, ChannelHandler... codecs)
            throws Exception {
        try (Host host = Host.start(io)) {
            int port = host.serve(
                    pipeline -> pipeline.addLast(codecs).addLast(new MessageHandler(ByteBuf.class, session)));
            host.run(() -> {
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
                    assertArrayEquals(expected, peer.reader().readAll());
                }
            });
        }
    }

    private static ByteBuf buffer(String text) {
        return Unpooled.wrappedBuffer(bytes(text));
    }

    @ParameterizedTest
    @EnumSource
    void messagesOfEverySizeKeepTheirOrder(IoBackend io) throws Exception {
        Random random = new Random(7);
        byte[][] messages = new byte[3000][];
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (int i = 0; i < messages.length; i++) {
            messages[i] = new byte[random.nextInt(1 << random.nextInt(15))];
            random.nextBytes(messages[i]);
            all.write(messages[i]);
        }
        assertSends(all.toByteArray(), io, stream -> {
            for (byte[] message : messages) {
                stream.send(stream.channel().alloc().buffer().writeBytes(message));
            }
        });
    }

    @Test
    void aFramerAtTheVeryFrontSeesEachLaterMessageAndNoEarlierOne() throws Exception {
        assertSends(bytes("ab\1c\2de"), IoBackend.NIO, stream -> {
            stream.send(buffer("a"));
            stream.send(buffer("b"));
            NettyLoop.onLoop(() -> stream.channel().pipeline().addFirst(new LengthFieldPrepender(1)));
            stream.send(buffer("c"));
            stream.send(buffer("de"));
        });
    }

    @Test
    void aHandlerThatClosesOnceItsWriteIsDoneLosesNothing() throws Exception {
        int[] writes = {0};
        ChannelHandler closing = new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
                ctx.write(message, ++writes[0] == 3 ? promise.addListener(ChannelFutureListener.CLOSE) : promise);
            }
        };
        assertSends(
                bytes("abc"),
                IoBackend.NIO,
                stream -> {
                    for (String text : new String[] {"a", "b", "c"}) {
                        stream.send(buffer(text));
                    }
                    stream.awaitEndOfInput();
                },
                closing);
        assertEquals(3, writes[0]);
    }
}
