package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import io.asyncio.ExceptionGroup;
import java.io.IOException;

/** In a task group, the first failure cancels the rest, and no task outlives the block. */
final class AllOrNothing {
    private AllOrNothing() {}

    static void run() {
        try {
            withTaskGroup(group -> {
                group.createTask(() -> bookHotel());
                group.createTask(() -> bookFlight());
            });
        } catch (ExceptionGroup failures) {
            System.out.println("the trip is off: " + failures.exceptions());
        }
    }

    private static void bookHotel() {
        try {
            sleep(ofHours(1));
        } finally {
            System.out.println("no longer waiting for the hotel");
        }
    }

    private static void bookFlight() throws IOException {
        sleep(ofMillis(20));
        throw new IOException("no seats");
    }
}
