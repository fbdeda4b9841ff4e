package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.waitFor;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.netty.NettyFutures;
import io.asyncio.sync.AsyncEvent;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("embedding")
final class NettyFuturesTest {
    private final Host host = Host.start();
    private final Host other = Host.start();

    @AfterEach
    void stop() {
        host.close();
        other.close();
    }

    @Test
    void aTaskAwaitsTheFuturesOfAChannel() throws Exception {
        int port = other.serve(pipeline -> {});
        host.run(() -> {
            ChannelFuture connecting = new Bootstrap()
                    .group(host.netty())
                    .channel(NioSocketChannel.class)
                    .handler(new ChannelInboundHandlerAdapter())
                    .connect(Host.LOOPBACK, port);
            await(connecting);
            Channel channel = connecting.channel();
            assertTrue(channel.isActive());

            assertThrows(TimeoutException.class, () -> waitFor(channel.closeFuture(), Duration.ofMillis(1)));
            sleep(Duration.ZERO);
            assertFalse(channel.closeFuture().isDone(), "a close future is never cancelled");

            await(channel.close());
            assertThrows(ClosedChannelException.class, () -> await(channel.writeAndFlush(Unpooled.EMPTY_BUFFER)));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resultsFailuresAndCancellationComeFromAnyNettyLoop(boolean sameLoop) throws Exception {
        var netty = (sameLoop ? host : other).netty();
        host.run(() -> {
            assertEquals(1, await(netty.schedule(() -> 1, 1, TimeUnit.MILLISECONDS)));
            assertEquals(2, await(netty.newSucceededFuture(2)));

            IOException failure = new IOException();
            Promise<Integer> failing = netty.newPromise();
            netty.execute(() -> failing.setFailure(failure));
            assertSame(failure, assertThrows(IOException.class, () -> await(failing)));

            Promise<Integer> cancelled = netty.newPromise();
            Future<Integer> wrapped = NettyFutures.wrap(cancelled);
            cancelled.cancel(false);
            assertThrows(CancellationException.class, wrapped::await);
        });
    }

    @Test
    void cancellingTheTaskCancelsTheNettyFuture() throws Exception {
        Promise<Integer> promise = other.netty().newPromise();
        host.run(() -> {
            Task<Integer> task = createTask(() -> await(promise));
            sleep(Duration.ZERO);
            task.cancel();
            waitAll(List.of(task));
            assertTrue(task.isCancelled() && promise.isCancelled());
        });
    }

    @Test
    void toNettyCarriesAResultOrAFailureToListenersOnTheLoop() throws Exception {
        IOException failure = new IOException();
        host.run(() -> {
            CompletableFuture<String> heard = new CompletableFuture<>();
            NettyFutures.toNetty(createTask(() -> 3))
                    .addListener(done ->
                            heard.complete(done.getNow() + " " + host.netty().inEventLoop()));
            assertEquals("3 true", await(heard));

            Future<Integer> failing = host.loop().createFuture();
            var view = NettyFutures.toNetty(failing);
            failing.setException(failure);
            assertSame(failure, assertThrows(IOException.class, () -> await(view)));
        });
    }

    @Test
    void toNettyCarriesCancellationBothWays() throws Exception {
        CompletableFuture<Task<?>> started = new CompletableFuture<>();
        host.run(() -> started.complete(createTask(() -> new AsyncEvent().await())));
        assertTrue(NettyFutures.toNetty(started.get()).cancel(false));
        host.run(() -> {
            waitAll(List.of(started.get()));
            assertTrue(started.get().isCancelled());

            Future<Integer> ours = host.loop().createFuture();
            var theirs = NettyFutures.toNetty(ours);
            ours.cancel();
            sleep(Duration.ZERO);
            assertTrue(theirs.isCancelled());
        });
    }

    @Test
    void theHostsShutdownCancelsAFutureThatNettyCodeWaitsFor() throws Exception {
        var view = NettyFutures.toNetty(host.loop().createFuture());
        host.run(() -> sleep(Duration.ZERO));
        host.close();
        assertTrue(view.isCancelled());
    }
}
