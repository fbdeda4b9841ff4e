package io.asyncio.netty;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Handle;
import io.asyncio.net.Server;
import io.asyncio.support.Logs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A group ends loudly when one of its loops dies, and its loops never wait for each other. */
final class GroupEndTest {
    @Test
    void whenALoopDiesTheGroupEndsAndItsServerAndCloseSaySo(Logs logs) throws Exception {
        NettyLoopGroup group = NettyLoopGroup.create(2);
        Server server = group.createServer(Echo::new, "127.0.0.1", 0).get();
        NettyLoop victim = group.loops().get(1);
        var failure = assertThrows(
                IllegalStateException.class,
                () -> Asyncio.run(() -> {
                    getRunningLoop().callSoon(() -> victim.callSoonThreadsafe(victim::stop));
                    server.serveForever();
                }));
        assertTrue(failure.getMessage().contains(victim + " of a NettyLoopGroup has died"), failure.toString());
        assertThrows(IllegalStateException.class, group::close);
        assertTrue(group.loops().stream().allMatch(NettyLoop::isClosed));
        assertThrows(IllegalStateException.class, () -> group.createServer(Echo::new, "127.0.0.1", 0));
        logs.take("has died");
    }

    @Test
    void twoGroupsCanCloseEachOthersServers() throws Exception {
        try (NettyLoopGroup one = NettyLoopGroup.create(1);
                NettyLoopGroup two = NettyLoopGroup.create(1)) {
            Server first = one.createServer(Echo::new, "127.0.0.1", 0).get();
            Server second = two.createServer(Echo::new, "127.0.0.1", 0).get();
            var together = new java.util.concurrent.CyclicBarrier(2);
            Function<Server, Action> closing = server -> () -> {
                together.await();
                server.close();
                server.waitClosed();
            };
            CompletableFuture.allOf(one.runOnEach(closing.apply(second)), two.runOnEach(closing.apply(first)))
                    .get();
            assertFalse(first.isServing() || second.isServing());
        }
    }

    @Test
    void twoGroupsCanCloseEachOtherFromTasksOrFromWorkers() throws Exception {
        for (boolean fromWorker : List.of(false, true)) {
            try (NettyLoopGroup one = NettyLoopGroup.create(1);
                    NettyLoopGroup two = NettyLoopGroup.create(1)) {
                var together = new java.util.concurrent.CyclicBarrier(2);
                Function<NettyLoopGroup, Action> closing = other -> () -> {
                    together.await();
                    other.close();
                };
                Function<Action, Action> placed = action -> fromWorker ? () -> toThread(action) : action;
                one.runOnEach(placed.apply(closing.apply(two)));
                two.runOnEach(placed.apply(closing.apply(one)));

                org.awaitility.Awaitility.await()
                        .until(() -> one.next().isClosed() && two.next().isClosed());
            }
        }
    }

    @Test
    void aWorkerCanCloseTheGroupThatItWorksFor() {
        try (NettyLoopGroup group = NettyLoopGroup.create(1)) {
            group.runOnEach(() -> toThread(group::close));

            org.awaitility.Awaitility.await().until(group.next()::isClosed);
        }
    }

    @Test
    void aTaskThatClosesAGroupLetsItsOwnLoopRunMeanwhile() throws Exception {
        Asyncio.run(() -> {
            EventLoop own = getRunningLoop();
            NettyLoopGroup group = NettyLoopGroup.create(1);
            CompletableFuture<Boolean> begun = new CompletableFuture<>();
            group.runOnEach(() -> {
                try {
                    begun.complete(true);
                    io.asyncio.Checks.hang();
                } finally {
                    await(Asyncio.runCoroutineThreadsafe(() -> 1, own));
                }
            });
            await(begun);

            group.close();

            assertTrue(group.next().isClosed());
        });
    }

    @Test
    void twoLoopsCanCancelEachOthersRunningCallbacks() throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create(2)) {
            List<CompletableFuture<Handle>> handles = List.of(new CompletableFuture<>(), new CompletableFuture<>());
            var together = new java.util.concurrent.CyclicBarrier(2);
            var returned = new java.util.concurrent.CountDownLatch(2);
            for (int i = 0; i < 2; i++) {
                CompletableFuture<Handle> other = handles.get(1 - i);
                handles.get(i).complete(group.loops().get(i).callSoonThreadsafe(() -> {
                    together.await();
                    other.get().cancel();
                    returned.countDown();
                }));
            }
            assertTrue(returned.await(20, TimeUnit.SECONDS));
        }
    }
}
