package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;

import io.asyncio.ExceptionGroup;
import io.asyncio.sync.AsyncQueue;
import java.time.Duration;

/** One producer and two consumers. The queue's limit keeps the producer from running ahead. */
final class Workers {
    private Workers() {}

    static void run() throws ExceptionGroup {
        AsyncQueue<Integer> jobs = new AsyncQueue<>(2);
        withTaskGroup(group -> {
            group.createTask(() -> work("worker A", jobs));
            group.createTask(() -> work("worker B", jobs));
            for (int job = 1; job <= 4; job++) {
                jobs.put(job);
            }
            jobs.shutdown();
        });
    }

    private static void work(String name, AsyncQueue<Integer> jobs) {
        for (int job : jobs) {
            System.out.println(name + " takes job " + job);
            sleep(Duration.ZERO);
        }
        System.out.println(name + " is done");
    }
}
