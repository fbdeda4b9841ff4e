package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;

import io.asyncio.ExceptionGroup;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.QueueShutDownException;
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
        try {
            while (true) {
                System.out.println(name + " takes job " + jobs.get());
                sleep(Duration.ZERO);
            }
        } catch (QueueShutDownException noMoreJobs) {
            System.out.println(name + " is done");
        }
    }
}
