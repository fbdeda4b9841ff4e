package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.Task;
import io.asyncio.netty.NettyLoop;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("embedding")
final class HostTasksTest {
    @Test
    void currentAttachesOnANettyThreadAndRefusesElsewhere() throws Exception {
        try (Host host = Host.start()) {
            NettyLoop found = host.netty().submit(NettyLoop::current).get();
            assertSame(host.loop(), found);
            host.run(() -> assertSame(found, NettyLoop.current()));
            assertThrows(IllegalStateException.class, NettyLoop::current);
        }
    }

    @Test
    void aChannelsTaskIsCancelledWhenItsClientLeavesAndForgottenWhenDone() throws Exception {
        CompletableFuture<WeakReference<Object>> finished = new CompletableFuture<>();
        CompletableFuture<Task<?>> waiting = new CompletableFuture<>();
        try (Host host = Host.start()) {
            int port = host.serve(pipeline -> {
                finished.complete(new WeakReference<>(NettyLoop.createTaskFor(pipeline.channel(), () -> 1)));
                waiting.complete(NettyLoop.createTaskFor(pipeline.channel(), () -> sleep(Duration.ofHours(1))));
            });
            try (Socket client = new Socket(Host.LOOPBACK, port)) {
                WeakReference<Object> task = finished.get();
                org.awaitility.Awaitility.await().until(() -> {
                    System.gc();
                    return task.refersTo(null);
                });
                assertFalse(waiting.get().isDone());
            }
            assertThrows(
                    CancellationException.class,
                    () -> waiting.get().toCompletableFuture().get());
        }
    }
}
