package io.asyncio.netty.contract;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.contract.Steps;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.uring.IoUringIoHandler;
import java.time.Duration;
import java.util.concurrent.ExecutionException;

/** TCP and UDP over loopback, on a host's stock Netty loop. */
class AttachedFixture extends NettyFixture {
    AttachedFixture(IoBackend backend) {
        super(backend);
    }

    @Override
    public void run(Action main) throws Exception {
        EventLoopGroup host = new MultiThreadIoEventLoopGroup(
                1,
                switch (backend) {
                    case EPOLL -> EpollIoHandler.newFactory();
                    case IO_URING -> IoUringIoHandler.newFactory();
                    default -> NioIoHandler.newFactory();
                });
        try {
            NettyLoop loop = NettyLoop.attach(host.next());
            Asyncio.runCoroutineThreadsafe(main, loop).get();
            if (backend == IoBackend.IO_URING) {
                Asyncio.runCoroutineThreadsafe(AttachedFixture::closeEverything, loop)
                        .get();
            }
        } catch (ExecutionException failed) {
            throw Failures.rethrow(failed.getCause());
        } finally {
            // From a timer of its own: woken by another thread to shut down, Netty's io_uring loop can corrupt the
            // heap.
            host.schedule(() -> host.shutdownGracefully(0, 10, SECONDS), 1, MILLISECONDS);
            host.terminationFuture().sync();
        }
    }

    /** Netty's io_uring loop, with or without us, leaks some of the sockets that are open when it shuts down. */
    private static void closeEverything() {
        Resources open = Scheduler.running().resources();
        // A connection that the kernel has accepted may not have reached its server yet.
        Steps.settle();
        open.closeAll();
        Steps.until(open::isEmpty, open.snapshot());
        // The ring closes them over its next polls, and tells nobody. A marker would be one more socket to close.
        for (int poll = 0; poll < 3; poll++) {
            Asyncio.sleep(Duration.ofMillis(2));
        }
    }
}
