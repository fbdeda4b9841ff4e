package example;

import static io.asyncio.Asyncio.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.netty.NettyLoop;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import org.junit.jupiter.api.Test;

final class VertxTest {
    private final Vertx vertx = Vertx.vertx();
    private final HttpClient client = vertx.createHttpClient();

    void relay(HttpServerRequest request, int backEnd) {
        var body = request.body(); // Now: by the time that the task starts, the body may have gone by.
        var task = NettyLoop.current().createTask(() -> {
            var question = await(body.toCompletionStage());
            var answer = client.request(HttpMethod.POST, backEnd, "127.0.0.1", "/")
                    .compose(call -> call.send(question).compose(HttpClientResponse::body)); // One chain, one await.
            request.response().end(await(answer.toCompletionStage()));
        });
        request.response().closeHandler(clientLeft -> task.cancel());
    }

    @Test
    void bodiesArriveWhole() throws Exception {
        try {
            int backEnd = vertx.createHttpServer()
                    .requestHandler(request -> request.body().onSuccess(body -> request.response().end(body + "!")))
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            int port = vertx.createHttpServer()
                    .requestHandler(request -> relay(request, backEnd))
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            var customer = java.net.http.HttpClient.newHttpClient();
            for (int i = 0; i < 200; i++) {
                var question = java.net.http.HttpRequest.newBuilder(java.net.URI.create("http://127.0.0.1:" + port))
                        .version(java.net.http.HttpClient.Version.HTTP_1_1)
                        .POST(java.net.http.HttpRequest.BodyPublishers.ofString("n" + i));
                var answer = customer.sendAsync(question.build(), java.net.http.HttpResponse.BodyHandlers.ofString());
                assertEquals("n" + i + "!", answer.get(20, SECONDS).body());
            }
        } finally {
            vertx.close().await();
        }
    }
}
