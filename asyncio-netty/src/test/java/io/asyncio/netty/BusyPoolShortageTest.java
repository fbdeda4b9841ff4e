package io.asyncio.netty;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Checks.assertContains;

import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.support.ChildJvm;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A task hands work to a pool whose lock is taken, with no memory to save its stack in. Later work must still run. */
final class BusyPoolShortageTest {
    static final class Scene {
        private static final int FRAMES = 5000;
        private static final int PIECE = 4096;

        private static final ThreadPoolExecutor POOL = (ThreadPoolExecutor) Pools.upTo(1, "worker");

        private static Object[] hog;

        public static void main(String[] arguments) throws Exception {
            System.out.println(Asyncio.run(() -> {
                EventLoop loop = getRunningLoop();
                Semaphore goOn = new Semaphore(0);
                POOL.execute(goOn::acquireUninterruptibly);
                Runnable handIn = () -> loop.runInExecutor(POOL, () -> 0);
                handIn.run();
                holdTheQueueUntilOneWaits(
                        Thread.currentThread(), Scheduler.running().loopThread());
                try {
                    withNoRoomForTheStack(FRAMES, handIn);
                } catch (OutOfMemoryError expectedOfAVirtualThread) {
                    // Only what follows counts.
                }
                hog = null;
                goOn.release();
                return await(loop.runInExecutor(POOL, () -> "later work ran"));
            }));
        }

        /** The queue stays locked while it compares its work with a guest. */
        @SuppressWarnings({"overrides", "EqualsHashCode", "ReturnValueIgnored", "CollectionIncompatibleType"})
        private static void holdTheQueueUntilOneWaits(Thread task, Thread loop) throws InterruptedException {
            CountDownLatch held = new CountDownLatch(1);
            Object guest = new Object() {
                @Override
                public boolean equals(Object work) {
                    while (!waitsForALock(task) && !waitsForALock(loop)) {
                        held.countDown();
                        Thread.onSpinWait();
                    }
                    return true;
                }
            };
            Pools.startThread("holder", () -> POOL.getQueue().contains(guest));
            while (held.getCount() > 0) {
                Thread.onSpinWait();
            }
        }

        private static boolean waitsForALock(Thread thread) {
            return thread.getState() == Thread.State.WAITING
                    && LockSupport.getBlocker(thread) instanceof AbstractQueuedSynchronizer;
        }

        private static void withNoRoomForTheStack(int frames, Runnable action) {
            if (frames > 0) {
                withNoRoomForTheStack(frames - 1, action);
                return;
            }
            try {
                while (true) {
                    Object[] more = new Object[PIECE];
                    more[0] = hog;
                    hog = more;
                }
            } catch (OutOfMemoryError full) {
                hog = (Object[]) hog[0];
            }
            action.run();
        }
    }

    @Test
    void laterWorkStillRuns() throws Exception {
        // This collector gives out the last few bytes of the heap.
        List<String> flags = List.of("-Xmx32m", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0");
        try (ChildJvm child = ChildJvm.start(flags, Scene.class)) {
            child.awaitExit();
            assertContains(child.output(), "later work ran");
        }
    }
}
