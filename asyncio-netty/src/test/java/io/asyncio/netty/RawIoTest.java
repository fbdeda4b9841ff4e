package io.asyncio.netty;

import static io.asyncio.Asyncio.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.net.Protocol;
import io.asyncio.process.SubprocessTest;
import io.asyncio.sockets.ReadinessCallbacksTest;
import io.asyncio.sockets.SockCallsTest;
import io.asyncio.sockets.WithChannels;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Raw sockets and subprocesses, which go round Netty, on each kind of Netty loop. */
final class RawIoTest {
    enum Kind {
        NIO,
        EPOLL,
        IO_URING,
        ATTACHED;

        void run(Action main) throws Exception {
            if (this == ATTACHED) {
                runAttached(main);
                return;
            }
            IoBackend backend = IoBackend.valueOf(name());
            assumeTrue(backend.isAvailable());
            try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
                runner.run(main);
            }
        }

        private static void runAttached(Action main) throws Exception {
            EventLoopGroup host = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
            try {
                Asyncio.runCoroutineThreadsafe(main, NettyLoop.attach(host.next()))
                        .get();
            } finally {
                host.shutdownGracefully(0, 10, SECONDS).sync();
            }
        }
    }

    @Nested
    @ParameterizedClass
    @EnumSource(Kind.class)
    final class SockCalls extends SockCallsTest {
        @Parameter
        Kind kind;

        @Override
        protected void run(Action main) throws Exception {
            kind.run(main);
        }
    }

    @Nested
    @ParameterizedClass
    @EnumSource(Kind.class)
    final class ReadinessCallbacks extends ReadinessCallbacksTest {
        @Parameter
        Kind kind;

        @Override
        protected void run(Action main) throws Exception {
            kind.run(main);
        }
    }

    @Nested
    @ParameterizedClass
    @EnumSource(names = {"NIO", "ATTACHED"})
    final class Subprocesses extends SubprocessTest {
        @Parameter
        Kind kind;

        @Override
        protected void run(Action main) throws Exception {
            kind.run(main);
        }
    }

    @Nested
    final class BesideTheNetwork extends WithChannels {
        @Test
        @Tag("K5")
        void aChannelThatATransportOwnsIsRefused() throws Exception {
            Kind.NIO.run(() -> {
                await(loop().createConnection(() -> new Protocol() {}, far));
                assertFails(IllegalStateException.class, "a transport", () -> loop().sockRecv(far, 1));
                assertFails(IllegalStateException.class, "a transport", () -> loop().addWriter(far, () -> {}));
                assertFalse(loop().removeReader(far));
            });
        }

        @Test
        @Tag("H3")
        void aFullDefaultExecutorHoldsUpNoLookUp() throws Exception {
            Kind.NIO.run(() -> {
                int port = listener.socket().getLocalPort();
                CountDownLatch released = new CountDownLatch(1);
                loop().setDefaultExecutor(Executors.newSingleThreadExecutor());
                Future<Boolean> hog = loop().runInExecutor(null, () -> released.await(60, SECONDS));
                assertFalse(await(loop().getAddrInfo("localhost", port)).isEmpty());
                await(loop().sockConnect(
                                keep(SocketChannel.open()), InetSocketAddress.createUnresolved("localhost", port)));
                assertFalse(hog.isDone());
                released.countDown();
                await(hog);
            });
        }

        @Test
        void aNameIsLookedUpWhileTheCallKeepsItsPlace() throws Exception {
            Kind.NIO.run(() -> {
                int port = listener.socket().getLocalPort();
                SocketChannel client = keep(SocketChannel.open());
                Future<Void> unknown =
                        loop().sockConnect(client, InetSocketAddress.createUnresolved("none.test", port));
                assertFails(
                        IllegalStateException.class,
                        "while sockConnect waits",
                        () -> loop().sockSendAll(client, noise(1)));
                assertThrows(UnknownHostException.class, unknown::await);
                await(loop().sockConnect(client, InetSocketAddress.createUnresolved("localhost", port)));
                assertEquals(listener.getLocalAddress(), client.getRemoteAddress());
            });
        }
    }
}
