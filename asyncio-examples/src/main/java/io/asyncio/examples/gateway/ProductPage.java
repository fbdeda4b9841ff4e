package io.asyncio.examples.gateway;

import static io.asyncio.Asyncio.withTaskScope;
import static io.asyncio.Asyncio.withTimeout;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_GATEWAY;
import static io.netty.handler.codec.http.HttpResponseStatus.GATEWAY_TIMEOUT;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Task;
import io.asyncio.netty.MessageStream;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/**
 * Asks two back ends at once. Whether one fails, the deadline passes or the task is cancelled, the calls under way are
 * cancelled and their connections closed before {@link #render} ends.
 */
record ProductPage(URI priceService, URI stockService) {
    Reply render(Duration deadline) {
        try {
            return new Reply(OK, withTimeout(deadline, this::askBoth));
        } catch (TimeoutException late) {
            return new Reply(GATEWAY_TIMEOUT, "The back ends took more than " + deadline.toMillis() + " ms");
        } catch (Exception failed) {
            return new Reply(BAD_GATEWAY, failed.toString());
        }
    }

    private String askBoth() throws Exception {
        return withTaskScope(group -> {
            Task<String> price = group.createTask(() -> get(priceService));
            Task<String> stock = group.createTask(() -> get(stockService));
            return price.await() + ", " + stock.await();
        });
    }

    private static String get(URI uri) throws IOException {
        try (MessageStream<FullHttpResponse, FullHttpRequest> http = MessageStream.connect(
                uri.getHost(),
                uri.getPort(),
                FullHttpResponse.class,
                new HttpClientCodec(),
                new HttpObjectAggregator(64 * 1024))) {
            var request = new DefaultFullHttpRequest(
                    HttpVersion.HTTP_1_1, HttpMethod.GET, uri.getRawPath() + "?" + uri.getRawQuery());
            request.headers().set(HttpHeaderNames.HOST, uri.getAuthority());
            http.send(request);
            FullHttpResponse response = http.receive();
            if (response == null || !response.status().equals(OK)) {
                throw new IOException(uri + " answered " + (response == null ? "nothing" : response.status()));
            }
            return response.content().toString(UTF_8).strip();
        }
    }
}
