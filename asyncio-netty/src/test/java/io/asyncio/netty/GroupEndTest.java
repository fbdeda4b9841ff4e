package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.support.Logs;
import java.util.concurrent.CompletableFuture;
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
}
