package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.withTaskGroup;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.ByteBufProtocol;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.MessageToMessageEncoder;
import io.netty.handler.codec.bytes.ByteArrayEncoder;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.stream.ChunkedWriteHandler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A sender may refill an array that it has sent, and may send one buffer many times. */
@Tag("embedding")
final class SendersMemoryTest {
    private static final int[] SIZES = {100, 3000, 8000};

    /** A message of the program's own, whose encoder passes its array on as it is. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Own(byte[] bytes) {}

    private static final class Unwrapper extends MessageToMessageEncoder<Object> {
        @Override
        public boolean acceptOutboundMessage(Object message) {
            return message instanceof Own || message instanceof HttpContent;
        }

        @Override
        protected void encode(ChannelHandlerContext ctx, Object message, List<Object> out) {
            out.add(
                    message instanceof Own own
                            ? Unpooled.wrappedBuffer(own.bytes())
                            : ((HttpContent) message).content().retain());
        }
    }

    private static void assertReceives(
            byte[] expected,
            boolean tls,
            MessageStream.Session<ByteBuf, Object> session,
            Supplier<List<ChannelHandler>> codecs)
            throws Exception {
        var serving = tls ? ServerOptions.DEFAULT.withTls(TlsKit.SERVER) : ServerOptions.DEFAULT;
        var dialling = tls ? ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT) : ConnectOptions.DEFAULT;
        var protocols = MessageStream.protocols(session, ByteBuf.class, codecs);
        try (Server server = await(getRunningLoop().createServer(protocols, Host.LOOPBACK, 0, serving));
                StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port(), dialling)) {
            assertArrayEquals(expected, peer.reader().readAll());
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true"})
    void anArrayIsFreeOnceSendHasReturned(boolean tls, boolean waitsForFlush) throws Exception {
        List<Function<byte[], Object>> kinds = new ArrayList<>(List.of(
                array -> array,
                Unpooled::wrappedBuffer,
                array -> new DefaultHttpContent(Unpooled.wrappedBuffer(array)),
                array -> new DefaultLastHttpContent(Unpooled.wrappedBuffer(array))));
        if (!tls && !waitsForFlush) {
            kinds.add(Own::new);
        }
        Supplier<List<ChannelHandler>> codecs = () -> waitsForFlush
                ? List.of(new ByteArrayEncoder(), new Unwrapper(), new ChunkedWriteHandler())
                : List.of(new ByteArrayEncoder(), new Unwrapper());
        try (Host host = Host.start(IoBackend.NIO)) {
            for (Function<byte[], Object> kind : kinds) {
                for (int size : SIZES) {
                    byte[] expected = Peer.noise(4 * size);
                    byte[] reused = new byte[size];
                    MessageStream.Session<ByteBuf, Object> session = stream -> {
                        for (int start = 0; start < expected.length; start += size) {
                            System.arraycopy(expected, start, reused, 0, size);
                            stream.send(kind.apply(reused));
                        }
                        Arrays.fill(reused, (byte) 0);
                    };
                    host.run(() -> assertReceives(expected, tls, session, codecs));
                }
            }
        }
    }

    @Test
    void soItIsWhereTheChannelQueuesHeapBuffersAsTheyAre() throws Exception {
        byte[] expected = Peer.noise(20_000);
        MessageHandler refiller = new MessageHandler(ByteBuf.class, stream -> {
            byte[] reused = expected.clone();
            stream.send(Unpooled.wrappedBuffer(reused));
            Arrays.fill(reused, (byte) 0);
        });
        try (Host host = Host.start().childOption(ChannelOption.ALLOCATOR, new UnpooledByteBufAllocator(false));
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(refiller)))) {
            assertArrayEquals(expected, peer.readAllBytes());
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachPeerGetsAllOfABufferThatIsRetainedForEach(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            // The largest is more than a socket takes at once.
            for (int size : new int[] {100, 8000, 8 << 20}) {
                for (ByteBuf shared : List.of(Unpooled.buffer(size), Unpooled.directBuffer(size))) {
                    byte[] bytes = Peer.noise(size);
                    shared.writeBytes(bytes);
                    host.run(() -> {
                        assertAllReceive(bytes, stream -> stream.send(shared.retain()));
                        assertAllReceive(bytes, stream -> stream.send(new DefaultHttpContent(shared.retain())));
                        assertAllReceive(bytes, stream -> ByteBufProtocol.write(stream.transport(), shared.retain()));
                        try (Server server = Streams.startServer(
                                (reader, writer) -> ByteBufProtocol.write(writer.transport(), shared.retain()),
                                Host.LOOPBACK,
                                0)) {
                            assertAllReceive(bytes, server);
                        }
                    });
                    assertEquals(size, shared.readableBytes());
                    ByteBuf constant = Unpooled.unreleasableBuffer(shared);
                    host.run(() ->
                            assertAllReceive(bytes, stream -> ByteBufProtocol.write(stream.transport(), constant)));
                    shared.release();
                }
            }
        }
    }

    private static void assertAllReceive(byte[] bytes, MessageStream.Session<ByteBuf, Object> session)
            throws Exception {
        try (Server server =
                MessageStream.startServer(session, Host.LOOPBACK, 0, ByteBuf.class, () -> List.of(new Unwrapper()))) {
            assertAllReceive(bytes, server);
        }
    }

    private static void assertAllReceive(byte[] bytes, Server server) throws Exception {
        withTaskGroup(group -> {
            for (int i = 0; i < 3; i++) {
                group.createTask(() -> {
                    try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                        assertArrayEquals(bytes, peer.reader().readAll());
                    }
                });
            }
        });
    }
}
