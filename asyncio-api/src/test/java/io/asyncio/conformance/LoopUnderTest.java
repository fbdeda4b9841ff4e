package io.asyncio.conformance;

import io.asyncio.EventLoop;

/** A fresh loop with a virtual clock, and the way to drive it. */
public interface LoopUnderTest extends AutoCloseable {
    EventLoop loop();

    /** Returns once no callback or timer is left. */
    void runUntilIdle() throws Exception;

    /** Runs {@code work} where it may use the idle loop, and waits for it. One that is not running allows any thread. */
    default void onLoop(Runnable work) throws Exception {
        work.run();
    }

    @Override
    default void close() throws Exception {
        loop().close();
    }
}
