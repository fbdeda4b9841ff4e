package io.asyncio.examples.tour;

import io.asyncio.EventLoop;
import io.asyncio.Future;

/** One callback completes a future at its second try, while another greets for ever. */
final class HitOrMiss {
    private HitOrMiss() {}

    static void run(EventLoop loop) throws Exception {
        Future<Integer> tries = loop.createFuture();
        tries.addDoneCallback(done -> System.out.println("done callback: " + done.result()));
        loop.callSoon(() -> shoot(tries, 1));
        loop.callSoon(() -> greet(loop));
        System.out.println("runUntilComplete returned " + loop.runUntilComplete(tries));
    }

    private static void shoot(Future<Integer> tries, int attempt) {
        if (attempt == 1) {
            System.out.println("miss");
            tries.loop().callSoon(() -> shoot(tries, attempt + 1));
        } else {
            System.out.println("hit");
            tries.setResult(attempt);
        }
    }

    private static void greet(EventLoop loop) {
        System.out.println("hello");
        loop.callSoon(() -> greet(loop));
    }
}
