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
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.AsyncSequence;
import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.examples.Printed;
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
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The code of docs/concurrency.md. */
final class ConcurrencyPageTest {
    private static int price(String shop) {
        sleep(ofSeconds(shop.length()));
        return shop.length();
    }

    @AsyncTest
    void severalAtOnce() throws Exception {
        String printed = Printed.by(() -> {
            int total = withTaskScope(group -> {
                Task<Integer> near = group.createTask(() -> price("near"));
                Task<Integer> far = group.createTask(() -> price("far"));
                return await(near) + await(far);
            });
            System.out.println("both together: " + total);

            int first = race(() -> price("near"), () -> price("far"));
            System.out.println("first to answer: " + first);

            List<Task<Integer>> tasks = List.of(createTask(() -> price("near")), createTask(() -> price("far")));
            for (Task<Integer> done : inCompletionOrder(tasks)) {
                System.out.println("next to answer: " + done.result());
            }
        });
        assertEquals("both together: 7\nfirst to answer: 3\nnext to answer: 3\nnext to answer: 4\n", printed);
    }

    private boolean loggedOut;

    private void logOut() {
        sleep(ofSeconds(2));
        loggedOut = true;
    }

    private int priceThenLogOut() throws TimeoutException {
        try {
            return price("near");
        } finally {
            uncancellable(() -> withTimeout(ofSeconds(5), () -> logOut()));
        }
    }

    @AsyncTest
    void cleanUp() {
        // The timeout comes during the clean-up.
        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofSeconds(5), () -> {
                    priceThenLogOut();
                    sleep(ofSeconds(1));
                }));
        assertTrue(loggedOut);
    }

    static void work(AsyncQueue<String> jobs, AsyncEvent stop) throws Exception {
        Select<Void> next = new Select<Void>()
                .onSet(stop, () -> System.out.println("stopping"))
                .onGet(jobs, job -> {
                    System.out.println("doing " + job);
                })
                .onTimeout(ofSeconds(30), () -> System.out.println("idle"));
        while (!stop.isSet()) {
            next.await();
        }
    }

    @AsyncTest
    void select() throws Exception {
        AsyncQueue<String> jobs = new AsyncQueue<>();
        AsyncEvent stop = new AsyncEvent();
        jobs.put("job");
        getRunningLoop().callLater(ofSeconds(40), stop::set);
        assertEquals("doing job\nidle\nstopping\n", Printed.by(() -> work(jobs, stop)));
    }

    @AsyncTest
    void generators() throws Exception {
        String printed = Printed.by(() -> {
            AsyncSequence<String> shops = out -> {
                try {
                    for (int number = 1; ; number++) {
                        out.emit("shop" + number);
                    }
                } finally {
                    System.out.println("no more shops");
                }
            };
            List<Integer> prices =
                    shops.mapConcurrent(4, shop -> price(shop)).take(10).toList();

            try (var cursor = shops.open()) {
                for (String shop; (shop = cursor.next()) != null; ) {
                    if (price(shop) > 5) {
                        System.out.println(shop + " is too expensive");
                        break;
                    }
                }
            }

            assertEquals(10, prices.size());
        });
        assertEquals("no more shops\nshop10 is too expensive\nno more shops\n", printed);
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
