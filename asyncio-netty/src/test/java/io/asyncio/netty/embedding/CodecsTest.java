package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.toThread;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Server;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.streams.Streams;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler.ClientHandshakeStateEvent;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler.HandshakeComplete;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.redis.InlineCommandRedisMessage;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisEncoder;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.redis.SimpleStringRedisMessage;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Netty's codecs in straight-line code, as clients and as servers. */
@Tag("embedding")
final class CodecsTest {
    private final Host host = Host.start();

    @AfterEach
    void stop() {
        host.close();
    }

    private static void echoBodies(MessageStream<FullHttpRequest, FullHttpResponse> http) throws IOException {
        for (FullHttpRequest request; (request = http.receive()) != null; ) {
            var response = new DefaultFullHttpResponse(
                    HTTP_1_1, HttpResponseStatus.OK, request.content().retain());
            HttpUtil.setContentLength(response, response.content().readableBytes());
            http.send(response);
        }
    }

    private static FullHttpRequest post(String body) {
        var request = new DefaultFullHttpRequest(HTTP_1_1, HttpMethod.POST, "/", Unpooled.copiedBuffer(body, UTF_8));
        request.headers().set("Host", "localhost").set("Content-Length", body.length());
        return request;
    }

    @Test
    void httpRequestsArePipelinedToAHandlerInTheHostsPipeline() throws Exception {
        int port = host.serve(pipeline -> {
            pipeline.addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 20));
            pipeline.addLast(new MessageHandler(FullHttpRequest.class, CodecsTest::echoBodies));
        });
        host.run(() -> {
            try (MessageStream<FullHttpResponse, FullHttpRequest> http = MessageStream.connect(
                    "127.0.0.1",
                    port,
                    FullHttpResponse.class,
                    new HttpClientCodec(),
                    new HttpObjectAggregator(1 << 20))) {
                http.send(post("one"));
                http.send(post("two"));
                assertEquals("one", http.receive().content().toString(UTF_8));
                assertEquals("two", http.receive().content().toString(UTF_8));
            }
        });
    }

    @Test
    void anHttpBodyThatEndsWithTheConnectionIsReceived() throws Exception {
        host.run(() -> {
            try (Server server = Streams.startServer(
                            (reader, writer) -> writer.write(Peer.bytes("HTTP/1.0 200 OK\r\n\r\nbody")),
                            Host.LOOPBACK,
                            0);
                    MessageStream<FullHttpResponse, FullHttpRequest> http = MessageStream.connect(
                            Host.LOOPBACK,
                            server.port(),
                            FullHttpResponse.class,
                            new HttpClientCodec(),
                            new HttpObjectAggregator(100))) {
                http.send(post(""));
                assertEquals("body", http.receive().content().toString(UTF_8));
                assertNull(http.receive());
            }
        });
    }

    private static List<ChannelHandler> webSocketCodecs() {
        return List.of(
                new HttpServerCodec(), new HttpObjectAggregator(8192), new WebSocketServerProtocolHandler("/chat"));
    }

    private static void chat(MessageStream<WebSocketFrame, WebSocketFrame> socket) throws IOException {
        HandshakeComplete handshake = socket.awaitEvent(HandshakeComplete.class);
        socket.send(new TextWebSocketFrame("welcome to " + handshake.requestUri()));
        while (socket.receive() instanceof TextWebSocketFrame frame
                && !frame.text().equals("bye")) {
            socket.send(new TextWebSocketFrame("you said " + frame.text()));
        }
    }

    @Test
    void theJdksWebSocketClientTalksToAServerAndIsClosedInGoodOrder() throws Exception {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        WebSocket.Listener listener = new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                heard.add(text.toString());
                return WebSocket.Listener.super.onText(socket, text, last);
            }

            @Override
            public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
                heard.add("closed with " + status);
                return null;
            }

            @Override
            public void onError(WebSocket socket, Throwable error) {
                heard.add(error.toString());
            }
        };
        host.run(() -> {
            Server server = MessageStream.startServer(
                    CodecsTest::chat, "127.0.0.1", 0, WebSocketFrame.class, CodecsTest::webSocketCodecs);
            URI uri = URI.create("ws://127.0.0.1:" + server.port() + "/chat");
            HttpClient jdk = toThread(() ->
                    HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build());
            WebSocket client = await(jdk.newWebSocketBuilder().buildAsync(uri, listener));
            try {
                for (String text : List.of("hello", "bye", "never received")) {
                    await(client.sendText(text, true).exceptionally(closedAlready -> client));
                }
                for (String expected : List.of("welcome to /chat", "you said hello", "closed with 1000")) {
                    assertEquals(expected, toThread(() -> heard.take()));
                }
            } finally {
                client.abort();
            }
        });
    }

    @Test
    void aWebSocketClientWaitsForItsHandshake() throws Exception {
        host.run(() -> {
            Server server = MessageStream.startServer(
                    CodecsTest::chat, Host.LOOPBACK, 0, WebSocketFrame.class, CodecsTest::webSocketCodecs);
            var config = WebSocketClientProtocolConfig.newBuilder()
                    .webSocketUri("ws://127.0.0.1/chat")
                    .build();
            try (MessageStream<TextWebSocketFrame, WebSocketFrame> socket = MessageStream.connect(
                    Host.LOOPBACK,
                    server.port(),
                    TextWebSocketFrame.class,
                    new HttpClientCodec(),
                    new HttpObjectAggregator(8192),
                    new WebSocketClientProtocolHandler(config))) {
                socket.awaitEvent(ClientHandshakeStateEvent.HANDSHAKE_COMPLETE);
                socket.send(new TextWebSocketFrame("hello"));
                assertEquals("welcome to /chat", socket.receive().text());
                assertEquals("you said hello", socket.receive().text());
                socket.send(new TextWebSocketFrame("bye"));
                assertNull(socket.receive());
            }
        });
    }

    private static void broker(MessageStream<MqttMessage, MqttMessage> client) throws IOException {
        String name = ((MqttConnectMessage) client.receive()).payload().clientIdentifier();
        client.send(MqttMessageBuilders.connAck()
                .returnCode(MqttConnectReturnCode.CONNECTION_ACCEPTED)
                .build());
        client.send(MqttMessageBuilders.publish()
                .topicName("greetings")
                .qos(MqttQoS.AT_MOST_ONCE)
                .payload(Unpooled.copiedBuffer("hello " + name, UTF_8))
                .build());
    }

    @Test
    void anMqttClientConnectsAndGetsAPublication() throws Exception {
        host.run(() -> {
            Server server = MessageStream.startServer(
                    CodecsTest::broker,
                    Host.LOOPBACK,
                    0,
                    MqttMessage.class,
                    () -> List.of(new MqttDecoder(), MqttEncoder.INSTANCE));
            try (MessageStream<MqttMessage, MqttMessage> mqtt = MessageStream.connect(
                    Host.LOOPBACK, server.port(), MqttMessage.class, new MqttDecoder(), MqttEncoder.INSTANCE)) {
                mqtt.send(MqttMessageBuilders.connect().clientId("sensor").build());
                assertTrue(mqtt.receive() instanceof MqttConnAckMessage);
                assertEquals(
                        "hello sensor",
                        ((MqttPublishMessage) mqtt.receive()).payload().toString(UTF_8));
                assertNull(mqtt.receive());
            }
        });
    }

    @Test
    void aRedisClientGetsItsReply() throws Exception {
        int port = host.serve(pipeline -> pipeline.addLast(
                new RedisDecoder(true),
                new RedisEncoder(),
                new MessageHandler(
                        InlineCommandRedisMessage.class,
                        redis -> redis.send(
                                new SimpleStringRedisMessage(redis.receive().content() + " PONG")))));
        host.run(() -> {
            try (MessageStream<SimpleStringRedisMessage, RedisMessage> redis = MessageStream.connect(
                    Host.LOOPBACK, port, SimpleStringRedisMessage.class, new RedisDecoder(), new RedisEncoder())) {
                redis.send(new InlineCommandRedisMessage("PING"));
                assertEquals("PING PONG", redis.receive().content());
            }
        });
    }
}
