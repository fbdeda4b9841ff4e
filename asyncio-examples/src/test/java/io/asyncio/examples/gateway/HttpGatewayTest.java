package io.asyncio.examples.gateway;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.waitAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.examples.Main;
import io.asyncio.examples.Serving;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncBarrier;
import io.asyncio.sync.AsyncEvent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class HttpGatewayTest {
    private static final Duration AMPLE = Duration.ofHours(1);

    private final AsyncEvent asked = new AsyncEvent();
    private final AsyncEvent calledOff = new AsyncEvent();

    private static URI backEnd(ClientHandler afterRequest) throws IOException {
        ClientHandler handler = (reader, writer) -> {
            reader.readUntil("\r\n\r\n".getBytes(UTF_8));
            afterRequest.handle(reader, writer);
        };
        return URI.create("http://127.0.0.1:"
                + Streams.startServer(handler, "127.0.0.1", 0).port() + "/?q");
    }

    private static void answer(StreamWriter writer, int status, String body) {
        writer.write(("HTTP/1.0 " + status + " X\r\n\r\n" + body).getBytes(UTF_8));
    }

    private URI silent() throws IOException {
        return backEnd((reader, writer) -> {
            asked.set();
            reader.readAll();
            calledOff.set();
        });
    }

    @Test
    void bothBackEndsAreAskedAtOnce() throws Exception {
        Asyncio.run(() -> {
            AsyncBarrier both = new AsyncBarrier(2);
            URI meeting = backEnd((reader, writer) -> {
                both.await();
                answer(writer, 200, "met");
            });
            assertEquals(
                    "met, met", new ProductPage(meeting, meeting).render(AMPLE).text());
        });
    }

    @Test
    void oneBackEndsFailureCallsOffTheOther() throws Exception {
        Asyncio.run(() -> {
            URI broken = backEnd((reader, writer) -> {
                asked.await();
                answer(writer, 500, "");
            });
            for (ProductPage page : List.of(new ProductPage(silent(), broken), new ProductPage(broken, silent()))) {
                Reply reply = page.render(AMPLE);
                assertEquals(502, reply.status().code());
                assertTrue(reply.text().contains("answered 500"), reply.text());
                calledOff.await();
                calledOff.clear();
                asked.clear();
            }
        });
    }

    @Test
    void cancellingThePageCallsOffItsBackEnds() throws Exception {
        Asyncio.run(() -> {
            ProductPage page = new ProductPage(silent(), silent());
            Task<Reply> task = createTask(() -> page.render(AMPLE));
            asked.await();
            task.cancel();
            waitAll(List.of(task));
            assertTrue(task.isCancelled());
            calledOff.await();
        });
    }

    private static Socket ask(Serving gateway, String path) throws IOException {
        Socket client = new Socket(InetAddress.getLoopbackAddress(), gateway.port());
        client.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
        return client;
    }

    private static void assertAnswer(Serving gateway, String path, int status, String text) throws IOException {
        try (Socket client = ask(gateway, path)) {
            String response = new String(client.getInputStream().readAllBytes(), UTF_8);
            assertTrue(response.startsWith("HTTP/1.1 " + status) && response.contains(text), response);
        }
    }

    @Test
    void theCommandAnswersAndCallsOffABackEndWhenTheClientLeaves() throws Exception {
        try (Serving gateway =
                Serving.start(List.of(), Main.class, "http-gateway", "--port", "0", "--deadline", "999999")) {
            assertAnswer(gateway, "/product?price=20", 200, "12 euros, 3 in stock");
            assertAnswer(gateway, "/product?price=soon", 400, "price must be");
            assertAnswer(gateway, "/other", 404, "Try /product");
            try (Socket leaver = ask(gateway, "/product?stock=999999")) {
                // Asked later, so by its end the first request has all but surely reached its back ends.
                assertAnswer(gateway, "/product?price=300", 200, "12 euros");
                assertFalse(gateway.jvm().output().contains("called off"));
            }
            gateway.jvm().awaitOutput("The stock back end was called off");
        }
    }

    @Test
    void theDeadlineGivesAGatewayTimeout() throws Exception {
        Asyncio.run(() -> assertEquals(
                504,
                new ProductPage(silent(), silent())
                        .render(Duration.ofMillis(50))
                        .status()
                        .code()));
    }
}
