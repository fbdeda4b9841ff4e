package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;

import io.asyncio.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Five tasks take turns. They share a list and need no lock, for only one runs at a time. */
final class Counters {
    private Counters() {}

    static void run() {
        List<String> counted = new ArrayList<>();
        List<Task<?>> counters = new ArrayList<>();
        for (String name : List.of("a", "b", "c", "d", "e")) {
            counters.add(createTask(() -> {
                for (int count = 1; count <= 3; count++) {
                    counted.add(name + count);
                    sleep(Duration.ZERO);
                }
            }));
        }
        waitAll(counters);
        System.out.println(String.join(" ", counted));
    }
}
