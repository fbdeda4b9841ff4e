package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.netty.embedding.Peer.bytes;
import static io.asyncio.netty.embedding.Peer.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.Future;
import io.asyncio.net.Server;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.string.StringEncoder;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What some codecs do, and a {@link MessageStream} must bear. */
@Tag("embedding")
final class MessageCodecTrapsTest {
    /** As the parsers of protobuf and JSON do. */
    private static final class RefusesWithAnIoException extends MessageToMessageDecoder<ByteBuf> {
        @Override
        protected void decode(ChannelHandlerContext ctx, ByteBuf message, List<Object> out) throws IOException {
            throw new IOException("malformed");
        }
    }

    @Test
    void aDecodersIoExceptionIsNoFailureOfTheConnectionAndCanBeAnswered() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Server server = MessageStream.startServer(
                        stream -> stream.send(assertThrows(DecoderException.class, stream::receive)
                                .getCause()
                                .getMessage()),
                        Host.LOOPBACK,
                        0,
                        String.class,
                        () -> List.of(new RefusesWithAnIoException(), new StringEncoder()));
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                    peer.writer().write(bytes("?"));
                    assertEquals("malformed", text(peer.reader().readAll()));
                }
            });
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Content-Length: 3\r\n\r\n",
                "Content-Length: 3\r\n\r\na",
                "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n"
            })
    void anEndWithinAnAggregatedMessageIsThrownBehindTheWholeOnesAndLogsNothing(String rest) throws Exception {
        CompletableFuture<IOException> thrown = new CompletableFuture<>();
        MessageStream.Session<FullHttpRequest, String> session = http -> {
            try {
                for (FullHttpRequest request; (request = http.receive()) != null; ) {
                    http.send(request.uri());
                }
                thrown.complete(null);
            } catch (IOException failure) {
                thrown.complete(failure);
                throw failure;
            }
        };
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new HttpRequestDecoder(),
                        new HttpObjectAggregator(100),
                        new StringEncoder(),
                        new MessageHandler(FullHttpRequest.class, session))))) {
            peer.send("GET /whole HTTP/1.1\r\n\r\nPUT /part HTTP/1.1\r\n" + rest)
                    .halfClose();

            assertEquals("/whole", peer.readAll());
            assertInstanceOf(EOFException.class, thrown.get());
        }
    }

    @Test
    void aSendDuringSendFileIsRefusedAndNeverLandsInTheFile(@TempDir Path directory) throws Exception {
        try (Host host = Host.start();
                FileChannel file = FileChannel.open(Files.writeString(directory.resolve("file"), "the file"))) {
            host.run(() -> {
                int port = Streams.startServer((reader, writer) -> writer.write(reader.readAll()), Host.LOOPBACK, 0)
                        .port();
                try (MessageStream<ByteBuf, Object> stream =
                        MessageStream.connect(Host.LOOPBACK, port, ByteBuf.class)) {
                    Future<Long> sending = getRunningLoop().sendFile(stream.transport(), file);
                    assertThrows(IllegalStateException.class, () -> stream.send(Unpooled.wrappedBuffer(bytes("!"))));
                    sending.await();
                    stream.transport().writeEof();
                    assertEquals("the file", text(ByteBufUtil.getBytes(stream.receive())));
                }
            });
        }
    }

    /** The event of an HTTP upgrade holds its request. */
    @Test
    void eventsThatHoldBuffersAreReleasedWhetherTakenKeptOrForgotten() throws Exception {
        List<ByteBuf> events = Stream.generate(Unpooled::buffer).limit(20).toList();
        try (Host host = Host.start()) {
            host.run(() -> {
                int port = Streams.startServer((reader, writer) -> reader.readAll(), Host.LOOPBACK, 0)
                        .port();
                try (MessageStream<ByteBuf, Object> stream =
                        MessageStream.connect(Host.LOOPBACK, port, ByteBuf.class)) {
                    events.forEach(stream.channel().pipeline()::fireUserEventTriggered);
                    settle();
                    assertEquals(1, stream.awaitEvent(ByteBuf.class).refCnt());
                    assertEquals(1, stream.awaitEvent(ByteBuf.class).refCnt());
                }
            });
        }
        events.forEach(event -> assertEquals(0, event.refCnt()));
    }

    @Test
    void inAHostsPipelineAnEventIsStillAliveWhenItIsTaken() {
        List<Integer> counts = new ArrayList<>();
        EmbeddedChannel channel = new EmbeddedChannel(new MessageHandler(
                String.class,
                stream -> counts.add(stream.awaitEvent(ByteBuf.class).refCnt())));
        ByteBuf event = Unpooled.buffer();
        channel.pipeline().fireUserEventTriggered(event);
        channel.runPendingTasks();
        channel.finishAndReleaseAll();
        counts.add(event.refCnt());
        assertEquals(List.of(1, 0), counts);
    }
}
