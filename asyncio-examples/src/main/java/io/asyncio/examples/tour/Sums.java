package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofMillis;

import java.util.List;

/** {@code gather} gives results in the order of its parts, whichever finishes first. */
final class Sums {
    private Sums() {}

    static void run() throws Exception {
        List<Integer> sums =
                await(gather(() -> slowSum(1, 3, 5, 7, 9), () -> slowSum(2, 4, 6, 8, 10), () -> slowSum(4, 5, 6)));
        System.out.println(sums);
    }

    private static int slowSum(int... numbers) {
        int sum = 0;
        for (int number : numbers) {
            sleep(ofMillis(20));
            sum += number;
        }
        return sum;
    }
}
