package io.asyncio.netty;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.contract.Steps;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.bytes.ByteArrayDecoder;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.string.StringDecoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The memory budget counts what decoders hold, and nothing that they have let go, in a JVM with little of it. */
final class CodecMemoryTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "partialFrames",
                "partialBodies",
                "partialChunks",
                "partialHeaders",
                "partialInflated",
                "partialInflatedTls",
                "unreceivedChunks",
                "unreceivedHeaders",
                "unreceivedArrays",
                "unreceivedSlices",
                "unreceivedStrings",
                "lingering",
                "heartbeats"
            })
    @Tag("B1")
    void aSmallHeapSurvives(String scene) throws Exception {
        // With TLS, the scene takes 24 MB beside what the budget covers, since its clients share the JVM.
        String heap = scene.endsWith("Tls") ? "-Xmx96m" : "-Xmx48m";
        try (ChildJvm child = ChildJvm.start(List.of(heap), Scenes.class, scene)) {
            int code = child.awaitExit();
            String output = child.output();
            assertEquals(0, code, output.substring(Math.max(0, output.length() - 4000)));
            assertFalse(
                    output.contains("OutOf"),
                    output.lines()
                            .filter(line -> line.contains("OutOf"))
                            .findFirst()
                            .orElse(""));
            assertEquals(!List.of("lingering", "heartbeats").contains(scene), output.contains("without progress"));
        }
    }

    static final class Scenes {
        private static final int INFLATED = 530_000;
        private static final String PUT = "PUT / HTTP/1.1\r\nHost: a\r\n";
        private static final String TINY_CHUNKS = "Transfer-Encoding: chunked\r\n\r\n" + "1\r\nx\r\n".repeat(1000);
        private static final String TINY_FIELDS = "a:b\r\n".repeat(1500);

        private static int heartbeats;
        private static int evicted;

        public static void main(String[] arguments) throws Exception {
            String line = "x".repeat(60_000);
            Action letThemStall = () -> {
                Steps.until(() -> evicted >= 50, "too few were evicted");
                sleep(Duration.ofMillis(300));
            };
            switch (arguments[0]) {
                case "partialFrames" ->
                    flood(1200, line + "\na\n" + line, () -> List.of(new LineBasedFrameDecoder(1 << 16)), letThemStall);
                case "partialInflated",
                        "partialInflatedTls",
                        "unreceivedArrays",
                        "unreceivedSlices",
                        "unreceivedStrings" -> inflate(arguments[0]);
                case "lingering" -> closeOnPartialFrames(1200, line);
                case "partialBodies" ->
                    flood(300, PUT + "Content-Length: 900000\r\n\r\n" + line.repeat(5), Scenes::http, letThemStall);
                case "partialChunks" -> sendInOnePoll(PUT + TINY_CHUNKS);
                case "partialHeaders" -> sendInOnePoll(PUT + TINY_FIELDS);
                case "unreceivedChunks" -> leaveUnreceived(PUT + TINY_CHUNKS + "0\r\n\r\n");
                case "unreceivedHeaders" -> leaveUnreceived(PUT + TINY_FIELDS + "\r\n");
                default ->
                    flood(
                            300,
                            (line + "\n").repeat(5),
                            () -> List.of(
                                    new LineBasedFrameDecoder(1 << 16), new SimpleChannelInboundHandler<ByteBuf>() {
                                        @Override
                                        protected void channelRead0(ChannelHandlerContext ctx, ByteBuf heartbeat) {
                                            heartbeats++;
                                        }
                                    }),
                            () -> Steps.until(() -> heartbeats == 300 * 5, "heartbeats missing"));
            }
        }

        private static List<ChannelHandler> http() {
            return List.of(new HttpServerCodec(), new HttpObjectAggregator(1 << 20));
        }

        /** The loop stands still while the clients write. */
        private static void sendInOnePoll(String request) throws Exception {
            Asyncio.run(() -> {
                Server server =
                        MessageStream.startServer(Scenes::receiveAll, "127.0.0.1", 0, Object.class, Scenes::http);
                List<StreamWriter> clients = new ArrayList<>();
                while (clients.size() < 600) {
                    clients.add(
                            Streams.openConnection("127.0.0.1", server.port()).writer());
                }
                clients.forEach(client -> client.write(request));
                Steps.until(() -> evicted >= 300, "too few were evicted");
            });
        }

        private static void receiveAll(MessageStream<Object, Object> stream) {
            try {
                while (stream.receive() != null) {}
            } catch (IOException cut) {
                evicted++;
            }
        }

        /** Each client pipelines requests to a session that is busy. */
        private static void leaveUnreceived(String request) throws Exception {
            Asyncio.run(() -> {
                Server server = MessageStream.startServer(
                        stream -> sleep(Duration.ofHours(1)), "127.0.0.1", 0, Object.class, Scenes::http);
                sendUntilHalfAreEvicted(server, ConnectOptions.DEFAULT, Steps.bytes(request.repeat(5)));
            });
        }

        /** Each client sends a few hundred bytes, which inflate to a large frame or a part of one. */
        private static void inflate(String scene) throws Exception {
            boolean tls = scene.endsWith("Tls");
            int frame = INFLATED - Integer.BYTES + (scene.startsWith("partial") ? 1 : 0);
            ServerOptions serving = tls ? ServerOptions.DEFAULT.withTls(TlsKit.SERVER) : ServerOptions.DEFAULT;
            ConnectOptions connecting = tls ? ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT) : ConnectOptions.DEFAULT;
            ByteArrayOutputStream deflated = new ByteArrayOutputStream();
            OutputStream deflating = new DeflaterOutputStream(deflated, true);
            deflating.write(ByteBuffer.allocate(INFLATED).putInt(frame).array());
            deflating.flush();
            Asyncio.run(() -> {
                var protocols = MessageStream.protocols(
                        stream -> sleep(Duration.ofHours(1)),
                        Object.class,
                        () -> List.of(
                                new JdkZlibDecoder(1 << 20),
                                new LengthFieldBasedFrameDecoder(1 << 20, 0, 4),
                                switch (scene) {
                                    case "unreceivedArrays" -> new ByteArrayDecoder();
                                    case "unreceivedStrings" -> new StringDecoder(UTF_8);
                                    default -> new ChannelInboundHandlerAdapter();
                                }));
                Server server = Asyncio.getRunningLoop()
                        .createServer(protocols, "127.0.0.1", 0, serving)
                        .await();
                sendUntilHalfAreEvicted(server, connecting, deflated.toByteArray());
            });
        }

        private static void sendUntilHalfAreEvicted(Server server, ConnectOptions options, byte[] bytes)
                throws Exception {
            List<StreamWriter> clients = new ArrayList<>();
            while (clients.size() < 200) {
                StreamWriter client = Streams.openConnection("127.0.0.1", server.port(), options)
                        .writer();
                client.write(bytes);
                clients.add(client);
            }
            Steps.until(() -> clients.stream().filter(StreamWriter::isClosing).count() >= 100, "too few were evicted");
        }

        /** Each connection is closed with a part of a frame in its decoder, and its client never closes. */
        private static void closeOnPartialFrames(int clients, String part) throws Exception {
            List<Socket> sockets = new ArrayList<>();
            Asyncio.run(() -> {
                Server server = MessageStream.startServer(
                        stream -> {
                            // Two, so that the reads have grown and the part comes with the second.
                            stream.receive();
                            stream.receive();
                            stream.send(Unpooled.wrappedBuffer(Steps.bytes("!")));
                        },
                        "127.0.0.1",
                        0,
                        Object.class,
                        () -> List.of(new LineBasedFrameDecoder(1 << 16)));
                toThread(() -> {
                    while (sockets.size() < clients) {
                        Socket socket = new Socket("127.0.0.1", server.port());
                        sockets.add(socket);
                        socket.getOutputStream().write(Steps.bytes(part + "\na\n" + part));
                        assertEquals("!", Steps.text(socket.getInputStream().readAllBytes()));
                    }
                });
            });
            for (Socket socket : sockets) {
                socket.close();
            }
        }

        private static void flood(int clients, String text, Supplier<List<ChannelHandler>> codecs, Action waiting)
                throws Exception {
            byte[] bytes = Steps.bytes(text);
            List<Socket> sockets = new ArrayList<>();
            Asyncio.run(() -> {
                Server server = MessageStream.startServer(Scenes::receiveAll, "127.0.0.1", 0, Object.class, codecs);
                toThread(() -> {
                    while (sockets.size() < clients) {
                        sockets.add(new Socket("127.0.0.1", server.port()));
                        sockets.get(sockets.size() - 1).getOutputStream().write(bytes);
                    }
                });
                waiting.run();
            });
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }
}
