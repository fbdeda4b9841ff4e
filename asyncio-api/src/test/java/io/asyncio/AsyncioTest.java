package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.support.Virtual;
import java.util.List;
import org.junit.jupiter.api.Test;

final class AsyncioTest {
    @Test
    void gatheredTasksWaitSideBySide() throws Exception {
        Virtual.run(() -> {
            Task<Integer> slow = createTask(() -> after(30));
            Task<Integer> quick = createTask(() -> after(10));
            assertEquals(List.of(30, 10), await(gather(slow, quick)));
            assertEquals(30, Virtual.millis());
        });
    }

    private static int after(int millis) {
        sleep(ofMillis(millis));
        return millis;
    }
}
