package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.inCompletionOrder;
import static io.asyncio.Asyncio.race;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.uncancellable;
import static io.asyncio.Asyncio.withTaskScope;
import static io.asyncio.Asyncio.withTimeout;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.AsyncSequence;
import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.net.Server;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncEvent;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.Select;
import io.asyncio.testing.AsyncTest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The code of docs/concurrency.md. */
final class ConcurrencyPageTest {
    private final List<String> events = new ArrayList<>();

    private int price(String shop) {
        sleep(ofSeconds(shop.length()));
        return shop.length();
    }

    private void note(String event) {
        events.add(event);
    }

    @AsyncTest
    void severalAtOnce() throws Exception {
        int total = withTaskScope(group -> {
            Task<Integer> near = group.createTask(() -> price("near"));
            Task<Integer> far = group.createTask(() -> price("far"));
            return await(near) + await(far);
        });

        int first = race(() -> price("near"), () -> price("far"));

        List<Task<Integer>> tasks = List.of(createTask(() -> price("near")), createTask(() -> price("far")));
        for (Task<Integer> done : inCompletionOrder(tasks)) {
            note("got " + done.result());
        }

        assertEquals(List.of(7, 3), List.of(total, first));
        assertEquals(List.of("got 3", "got 4"), events);
    }

    @AsyncTest
    void cleanUp() {
        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofSeconds(1), () -> {
                    try {
                        price("near");
                    } finally {
                        uncancellable(() -> withTimeout(ofSeconds(5), () -> note("goodbye")));
                    }
                }));
        assertEquals(List.of("goodbye"), events);
    }

    @AsyncTest
    void select() throws Exception {
        AsyncQueue<String> jobs = new AsyncQueue<>();
        AsyncEvent stop = new AsyncEvent();
        jobs.put("job");
        getRunningLoop().callLater(ofSeconds(40), stop::set);

        Select<Void> next = new Select<Void>()
                .onSet(stop, () -> note("stopping"))
                .onGet(jobs, job -> {
                    note("doing " + job);
                })
                .onTimeout(ofSeconds(30), () -> note("idle"));
        while (!stop.isSet()) {
            next.await();
        }

        assertEquals(List.of("doing job", "idle", "stopping"), events);
    }

    @AsyncTest
    void generators() throws Exception {
        AsyncSequence<String> shops = out -> {
            try {
                for (int number = 1; ; number++) {
                    out.emit("shop" + number);
                }
            } finally {
                note("no more shops");
            }
        };
        List<Integer> prices =
                shops.mapConcurrent(4, shop -> price(shop)).take(10).toList();

        try (var cursor = shops.open()) {
            for (String shop; (shop = cursor.next()) != null; ) {
                if (price(shop) > 5) {
                    break;
                }
            }
        }

        assertEquals(10, prices.size());
        assertEquals(List.of("no more shops", "no more shops"), events);
    }

    static String fetch(HttpClient client, URI uri) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(uri).build();
        HttpResponse<String> response =
                withTimeout(ofSeconds(10), () -> await(client.sendAsync(request, BodyHandlers.ofString())));
        return response.body();
    }

    @Test
    void http() throws Exception {
        Asyncio.run(() -> {
            Server server = Streams.startServer(
                    (reader, writer) -> {
                        reader.lines().filter(String::isEmpty).take(1).toList();
                        writer.write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nhi");
                    },
                    "127.0.0.1",
                    0);
            assertEquals("hi", fetch(HttpClient.newHttpClient(), URI.create("http://127.0.0.1:" + server.port())));
        });
    }
}
