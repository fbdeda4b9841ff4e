package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.testing.VirtualLoop;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class CancelAllTest {
    @Test
    void tasksGetTheGraceAndTheRestAreCancelledAndAwaited() throws Exception {
        VirtualLoop.run(() -> {
            EventLoop loop = getRunningLoop();
            List<String> events = new ArrayList<>();
            createTask(() -> {
                sleep(ofSeconds(1));
                events.add("finished");
                createTask(() -> {
                    try {
                        sleep(ofSeconds(60));
                    } finally {
                        await(createTask(() -> sleep(ofSeconds(2))));
                        events.add("cleaned up");
                    }
                });
            });
            var began = loop.time();
            await(loop.cancelAll(ofSeconds(5)));
            assertEquals(List.of("finished", "cleaned up"), events);
            assertEquals(ofSeconds(7), loop.time().since(began));
        });
    }

    @Test
    void itEndsAsSoonAsTheTasksHaveAndCancelsNothingLater() throws Exception {
        VirtualLoop.run(() -> {
            EventLoop loop = getRunningLoop();
            createTask(() -> sleep(ofSeconds(1)));
            var began = loop.time();
            await(loop.cancelAll(ofSeconds(5)));
            assertEquals(ofSeconds(1), loop.time().since(began));
            await(createTask(() -> sleep(ofSeconds(10))));
        });
    }
}
