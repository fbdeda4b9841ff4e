package io.asyncio.netty;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.asyncio.EventLoop;
import io.asyncio.conformance.Conformance;
import io.asyncio.conformance.LoopUnderTest;
import io.asyncio.internal.scheduler.Clock;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 15, unit = MINUTES)
final class NettyConformanceTest {
    @Test
    void aLoopOfOurOwnGivesTheTracesOfCPython() throws Exception {
        Conformance.check(Owned::new);
    }

    @Test
    void soDoesOneAttachedToAHost() throws Exception {
        Conformance.check(Attached::new);
    }

    private abstract static class JumpingClock implements Clock {
        private volatile long now;

        /** No timer is left. Returns how long the loop is to wait. */
        abstract long idle();

        @Override
        public long now() {
            return now;
        }

        @Override
        public long idleUntil(long deadline) {
            if (deadline == NEVER) {
                return idle();
            }
            now = Math.max(now(), deadline);
            return 0;
        }
    }

    private static final class Owned extends JumpingClock implements LoopUnderTest {
        private final NettyLoop loop = NettyLoop.create(IoBackend.NIO, this);

        @Override
        long idle() {
            loop.stop();
            return 0;
        }

        @Override
        public EventLoop loop() {
            return loop;
        }

        @Override
        public void runUntilIdle() throws InterruptedException {
            loop.runForever();
        }
    }

    private static final class Attached extends JumpingClock implements LoopUnderTest {
        private final EventLoopGroup host = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        private volatile CountDownLatch idle = new CountDownLatch(1);
        private final NettyLoop loop = NettyLoop.attach(host.next(), this);

        @Override
        long idle() {
            idle.countDown();
            return NEVER;
        }

        @Override
        public EventLoop loop() {
            return loop;
        }

        @Override
        public void onLoop(Runnable work) throws InterruptedException {
            host.submit(() -> {
                        idle = new CountDownLatch(1);
                        work.run();
                        // So that the loop turns, and finds itself idle, even if the work scheduled nothing.
                        loop.callSoon(() -> {});
                    })
                    .sync();
        }

        @Override
        public void runUntilIdle() throws InterruptedException {
            idle.await();
        }

        @Override
        public void close() throws InterruptedException {
            host.shutdownGracefully(0, 10, SECONDS).sync();
        }
    }
}
