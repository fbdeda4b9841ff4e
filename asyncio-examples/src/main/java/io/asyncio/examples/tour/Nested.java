package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofMillis;

import io.asyncio.Task;

/** A method that suspends is called like any other, at any depth. */
final class Nested {
    private Nested() {}

    static void run() throws Exception {
        System.out.println("called: " + cubeOfSquare(3));

        Task<Integer> task = createTask(() -> cubeOfSquare(3));
        task.addDoneCallback(done -> System.out.println("done callback: " + done.result()));
        await(task);
    }

    private static int cubeOfSquare(int number) {
        int square = multiply(number, number);
        return multiply(square, multiply(square, square));
    }

    private static int multiply(int left, int right) {
        sleep(ofMillis(20));
        return left * right;
    }
}
