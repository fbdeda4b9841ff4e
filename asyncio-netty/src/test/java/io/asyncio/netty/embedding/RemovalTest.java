package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.netty.NettyLoop.onLoop;
import static io.asyncio.netty.embedding.Peer.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Handing a channel back to the host. */
@Tag("embedding")
final class RemovalTest {
    /** The host's next handler: an echo in capitals. */
    private static final class Shout extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext ctx, ByteBuf data) {
            ctx.writeAndFlush(
                    Unpooled.wrappedBuffer(bytes(data.toString(ISO_8859_1).toUpperCase(Locale.ROOT))));
        }
    }

    private static void greetThenHandOver(ChannelPipeline pipeline) {
        pipeline.addLast(new StreamHandler((reader, writer) -> {
            writer.write(reader.readLine());
            onLoop(() -> pipeline.replace(StreamHandler.class, "next", new Shout()));
        }));
    }

    @ParameterizedTest
    @EnumSource
    void unreadBytesGoToTheNextHandlerBehindWhatWasWritten(IoBackend io) throws Exception {
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(RemovalTest::greetThenHandOver))) {
            assertEquals("hello\nREST", peer.send("hello\nrest").read(10));
            assertEquals("MORE", peer.send("more").read(4));
            assertEquals("", peer.halfClose().readAll(), "the host's own setting closes at the end of input");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPausedStreamWhoseClientHasEndedLosesNothing(IoBackend io) throws Exception {
        String sent = "abcdefg".repeat(3000);
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new StreamHandler(
                                (reader, writer) -> {
                                    reader.readExactly(1);
                                    sleep(Duration.ofMillis(50));
                                    onLoop(() -> pipeline.remove(StreamHandler.class));
                                },
                                16),
                        new Shout())))) {
            assertEquals(
                    sent.toUpperCase(Locale.ROOT),
                    peer.send("!" + sent).halfClose().readAll());
        }
    }

    @Test
    void aProtocolMayLeaveInConnectionMadeAndTheHostsSettingsReturn() throws Exception {
        Echo leaver = new Echo() {
            @Override
            public void connectionMade(Transport transport) {
                super.connectionMade(transport);
                transport.write(bytes("bye "));
                transport.pauseReading();
                transport.unwrap(Channel.class).pipeline().remove(ProtocolHandler.class);
            }
        };
        try (Host host = Host.start();
                Peer peer = Peer.connect(
                        host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(leaver), new Shout())))) {
            assertEquals("bye NOW", peer.send("now").read(7));
            assertNull(leaver.lost.get());
            var config = leaver.made.get().unwrap(Channel.class).config();
            assertEquals(
                    List.of(true, true, false),
                    List.of(
                            config.isAutoRead(),
                            config.isAutoClose(),
                            config.getOption(ChannelOption.ALLOW_HALF_CLOSURE)));
        }
    }

    @Test
    void aBufferedProtocolThatLeavesHalfWayThroughAReadPassesOnTheRest() throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new ProtocolHandler(new BufferedProtocol() {
                            @Override
                            public ByteBuffer getBuffer(int sizeHint) {
                                return ByteBuffer.allocate(2);
                            }

                            @Override
                            public void bufferUpdated(int count) {
                                pipeline.remove(ProtocolHandler.class);
                            }
                        }),
                        new Shout())))) {
            assertEquals("CDEF", peer.send("abcdef").read(4));
        }
    }

    @Test
    void aHandlerRemovedJustAfterTheCloseStillReportsTheLoss() throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(echo))))) {
            Channel channel = echo.made.get().unwrap(Channel.class);
            host.netty().execute(() -> {
                channel.close();
                channel.pipeline().remove(ProtocolHandler.class);
            });
            assertNull(echo.lost.get());
            assertEquals("", peer.readAll());
        }
    }

    @Test
    void messagesNotYetReceivedGoToTheNextHandlerAndNothingOfOursStays() throws Exception {
        CompletableFuture<Integer> handlersLeft = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new FixedLengthFrameDecoder(2),
                        new MessageHandler(ByteBuf.class, frames -> {
                            frames.send(frames.receive().retain());
                            onLoop(() -> pipeline.remove(MessageHandler.class));
                            handlersLeft.complete(pipeline.toMap().size());
                        }),
                        new Shout())))) {
            assertEquals("abCDEF", peer.send("abcdef").read(6));
            assertEquals("GH", peer.send("gh").read(2));
            assertEquals(2, handlersLeft.get());
        }
    }
}
