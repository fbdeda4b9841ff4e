package io.asyncio.netty.embedding;

import static io.asyncio.netty.embedding.Peer.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A Netty team's unit tests go on working with our handlers in the pipeline. */
@Tag("embedding")
final class EmbeddedChannelTest {
    private static String exchange(EmbeddedChannel channel, String input) {
        channel.writeInbound(Unpooled.wrappedBuffer(bytes(input)));
        StringBuilder output = new StringBuilder();
        for (ByteBuf piece; (piece = channel.readOutbound()) != null; piece.release()) {
            output.append(piece.toString(ISO_8859_1));
        }
        return output.toString();
    }

    @Test
    void aProtocolAnswersWithinWriteInbound() {
        Echo echo = new Echo();
        EmbeddedChannel channel = new EmbeddedChannel(new ProtocolHandler(echo));
        assertEquals("ping", exchange(channel, "ping"));
        assertFalse(channel.finish());
        assertNull(echo.lost.getNow(new AssertionError("connectionLost was not called")));
    }

    @Test
    void aStreamAnswersWithinWriteInboundAndItsReturnClosesTheChannel() {
        EmbeddedChannel channel =
                new EmbeddedChannel(new StreamHandler((reader, writer) -> writer.write(reader.readLine())));
        assertEquals("", exchange(channel, "pi"));
        assertEquals("ping\n", exchange(channel, "ng\n"));
        assertFalse(channel.isOpen());
        assertFalse(channel.finish());
    }

    @Test
    void aMessageSessionNeedsNoCodec() {
        EmbeddedChannel channel = new EmbeddedChannel(new MessageHandler(Integer.class, numbers -> {
            for (Integer number; (number = numbers.receive()) != null; ) {
                numbers.send(number * 2);
            }
        }));
        channel.writeInbound(21);
        assertEquals(42, channel.<Integer>readOutbound());
        assertFalse(channel.finish());
    }

    @Test
    void finishEndsATaskThatIsStillWaiting() {
        AtomicBoolean cleanedUp = new AtomicBoolean();
        EmbeddedChannel channel = new EmbeddedChannel(new StreamHandler((reader, writer) -> {
            try {
                Asyncio.sleep(Duration.ofHours(1));
            } finally {
                cleanedUp.set(true);
            }
        }));
        channel.runPendingTasks();
        assertFalse(cleanedUp.get());
        channel.finish();
        assertTrue(cleanedUp.get());
    }

    @Test
    void aTaskMayCloseTheChannelItself() {
        AtomicBoolean ended = new AtomicBoolean();
        EmbeddedChannel channel = new EmbeddedChannel(new MessageHandler(String.class, words -> {
            words.receive();
            NettyLoop.onLoop(() -> words.channel().close());
            ended.set(true);
        }));
        channel.writeInbound("quit");
        assertTrue(ended.get());
        assertFalse(channel.isOpen());
    }
}
