package io.asyncio.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.support.Facility.LINUX;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.net.ReceivedDatagram;
import io.asyncio.support.Needs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class SockCallsTest extends WithChannels {
    private static final int MORE_THAN_THE_BUFFERS = 3 << 20;

    private static byte[] receiveAll(SocketChannel channel) throws Exception {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (byte[] data; (data = await(loop().sockRecv(channel, Integer.MAX_VALUE))) != null; ) {
            all.write(data);
        }
        return all.toByteArray();
    }

    @Test
    @Tag("K1")
    void aReadyReceiveDoesNotYieldAndTheEndIsNull() throws Exception {
        run(() -> {
            await(loop().sockSendAll(near, bytes("abc")));
            near.shutdownOutput();
            assertEquals("a", text(await(loop().sockRecv(far, 1))));
            assertEquals("bc", text(loop().sockRecv(far, 10).result()));
            assertNull(await(loop().sockRecv(far, 10)));
            assertEquals(-1, await(loop().sockRecvInto(far, ByteBuffer.allocate(1))));
        });
    }

    @Test
    @Tag("K1")
    void anAcceptedSocketIsNonBlockingAndWithoutNoDelay() throws Exception {
        run(() -> {
            Future<SocketChannel> accepting = loop().sockAccept(listener);
            SocketChannel client = keep(SocketChannel.open());
            await(loop().sockConnect(client, listener.getLocalAddress()));
            try (SocketChannel accepted = await(accepting)) {
                assertFalse(accepted.isBlocking());
                assertFalse(accepted.getOption(StandardSocketOptions.TCP_NODELAY));
                assertEquals(client.getLocalAddress(), accepted.getRemoteAddress());
            }
        });
    }

    @Test
    @Tag("K1")
    void aDatagramComesWithItsSenderAndIsCutToTheRoom() throws Exception {
        run(() -> {
            DatagramChannel sender = udp();
            DatagramChannel receiver = udp();
            Future<ReceivedDatagram> first = loop().sockRecvFrom(receiver, 3);
            for (String message : List.of("abcdef", "", "ghi")) {
                assertEquals(
                        message.length(), await(loop().sockSendTo(sender, bytes(message), receiver.getLocalAddress())));
            }
            assertEquals("abc", text(await(first).data()));
            assertEquals(sender.getLocalAddress(), first.result().sender());
            assertEquals("", text(await(loop().sockRecv(receiver, 10))));
            ByteBuffer buffer = ByteBuffer.allocate(4).put((byte) '>');
            assertEquals(sender.getLocalAddress(), await(loop().sockRecvFromInto(receiver, buffer)));
            assertEquals(">ghi", text(buffer.array()));
        });
    }

    @Test
    @Needs(LINUX)
    void aConnectedChannelSendsAnEmptyDatagramToo() throws Exception {
        run(() -> {
            DatagramChannel receiver = udp();
            DatagramChannel sender = udp().connect(receiver.getLocalAddress());
            assertEquals(0, await(loop().sockSendTo(sender, new byte[0], receiver.getLocalAddress())));
            await(loop().sockSendAll(sender, new byte[0]));
            await(loop().sockSendAll(sender, bytes("last")));
            for (String expected : List.of("", "", "last")) {
                ReceivedDatagram datagram = await(loop().sockRecvFrom(receiver, 9));
                assertEquals(expected, text(datagram.data()));
                assertEquals(sender.getLocalAddress(), datagram.sender());
            }
        });
    }

    @Test
    void receivingIntoABufferFillsItFromItsPosition() throws Exception {
        run(() -> {
            ByteBuffer buffer = ByteBuffer.allocate(3).put((byte) '>');
            Future<Integer> count = loop().sockRecvInto(far, buffer);
            await(loop().sockSendAll(near, bytes("abc")));
            assertEquals(2, await(count));
            assertEquals(">ab", text(buffer.array()));
        });
    }

    @Test
    void aLargeSendWaitsForItsPeerAndHasItsOwnCopy() throws Exception {
        run(() -> {
            byte[] data = noise(MORE_THAN_THE_BUFFERS);
            Future<Void> sending = loop().sockSendAll(near, data);
            assertFalse(sending.isDone());
            Arrays.fill(data, (byte) 0);
            Task<byte[]> received = createTask(() -> receiveAll(far));
            await(sending);
            near.close();
            assertArrayEquals(noise(MORE_THAN_THE_BUFFERS), await(received));
        });
    }

    @Test
    void oneSocketWaitsToSendAndToReceiveAtOnce() throws Exception {
        run(() -> {
            Future<Void> sending = loop().sockSendAll(near, noise(MORE_THAN_THE_BUFFERS));
            Future<byte[]> reply = loop().sockRecv(near, 10);
            await(loop().sockSendAll(far, bytes("hi")));
            assertEquals("hi", text(await(reply)));
            assertFalse(sending.isDone());
            Task<byte[]> received = createTask(() -> receiveAll(far));
            await(sending);
            near.close();
            assertEquals(MORE_THAN_THE_BUFFERS, await(received).length);
        });
    }

    @Test
    void aFileIsSentFromItsOffsetAndItsPositionFollows(@TempDir Path directory) throws Exception {
        byte[] content = noise(MORE_THAN_THE_BUFFERS);
        Path path = Files.write(directory.resolve("file"), content);
        run(() -> {
            Task<byte[]> received = createTask(() -> receiveAll(far));
            try (FileChannel file = FileChannel.open(path)) {
                assertEquals(10, await(loop().sockSendFile(near, file, 0, 10)));
                assertEquals(10, file.position());
                assertEquals(content.length - 10, await(loop().sockSendFile(near, file, 10, 1L << 40)));
                assertEquals(content.length, file.position());
                assertEquals(0, await(loop().sockSendFile(near, file, content.length + 1, 5)));
            }
            near.close();
            assertArrayEquals(content, await(received));
        });
    }

    @Test
    void unixSocketsAndPipesWorkToo(@TempDir Path directory) throws Exception {
        run(() -> {
            SocketAddress address = UnixDomainSocketAddress.of(directory.resolve("s"));
            ServerSocketChannel server =
                    keep(ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address));
            SocketChannel client = keep(SocketChannel.open(StandardProtocolFamily.UNIX));
            await(loop().sockConnect(client, address));
            Pipe pipe = Pipe.open();
            Future<byte[]> piped = loop().sockRecv(keep(pipe.source()), 10);
            Future<byte[]> received = loop().sockRecv(keep(await(loop().sockAccept(server))), 10);
            await(loop().sockSendAll(client, bytes("on")));
            await(loop().sockSendAll(keep(pipe.sink()), await(received)));
            assertEquals("on", text(await(piped)));
        });
    }

    @Test
    @Needs(LINUX)
    void aRefusedConnectNamesTheAddress() throws Exception {
        run(() -> {
            var deaf = (InetSocketAddress)
                    keep(SocketChannel.open().bind(ANY_PORT)).getLocalAddress();
            SocketChannel client = keep(SocketChannel.open());
            assertFails(ConnectException.class, ":" + deaf.getPort(), () -> await(loop().sockConnect(client, deaf)));
        });
    }

    @Test
    void aResetFailsTheWaiter() throws Exception {
        run(() -> {
            Future<byte[]> receiving = loop().sockRecv(far, 1);
            near.setOption(StandardSocketOptions.SO_LINGER, 0).close();
            assertFails(IOException.class, "reset", () -> await(receiving));
        });
    }

    @Test
    @Tag("K2")
    void aReceiveThatTimedOutLeavesTheSocketFreeAtOnce() throws Exception {
        run(() -> {
            assertThrows(TimeoutException.class, () -> withTimeout(ofMillis(5), () -> await(loop().sockRecv(far, 9))));
            assertFalse(far.isRegistered());
            Future<byte[]> next = loop().sockRecv(far, 9);
            await(loop().sockSendAll(near, bytes("late")));
            assertEquals("late", text(await(next)));
        });
    }

    @Test
    @Tag("K2")
    void dataIsNotLostToACancellationAtTheLastMoment() throws Exception {
        run(() -> {
            List<Future<byte[]>> calls = new ArrayList<>();
            List<String> taken = new ArrayList<>();
            Task<Void> receiver = createTask(() -> {
                calls.add(loop().sockRecv(far, 9));
                taken.add(text(await(calls.get(0))));
            });
            sleep(ZERO);
            await(loop().sockSendAll(near, bytes("x")));
            // In every pass, so this is ahead of a receiver that has to queue for its turn.
            while (!calls.get(0).isDone()) {
                sleep(ZERO);
            }
            receiver.cancel();
            waitAll(List.of(receiver));
            assertEquals(List.of("x"), taken);
        });
    }

    @Test
    @Tag("K2")
    void aCancellationInAnyPassLeavesTheDataWithTheTaskOrInTheSocket() throws Exception {
        run(() -> {
            for (int passes = 0; passes < 60; passes++) {
                Task<byte[]> receiver = createTask(() -> await(loop().sockRecv(far, 9)));
                sleep(ZERO);
                await(loop().sockSendAll(near, bytes("n" + passes)));
                for (int pass = 0; pass < passes; pass++) {
                    LockSupport.parkNanos(10_000);
                    sleep(ZERO);
                }
                receiver.cancel();
                waitAll(List.of(receiver));
                assertEquals("n" + passes, text(await(receiver.isCancelled() ? loop().sockRecv(far, 9) : receiver)));
            }
        });
    }

    @Test
    @Tag("K2")
    void aCancelledSendHasSentAPrefix() throws Exception {
        run(() -> {
            byte[] data = noise(MORE_THAN_THE_BUFFERS);
            assertTrue(loop().sockSendAll(near, data).cancel());
            near.close();
            byte[] received = receiveAll(far);
            assertTrue(received.length < data.length);
            assertArrayEquals(Arrays.copyOf(data, received.length), received);
        });
    }

    @Test
    void aListenerThatIsClosedAfterACancelledAcceptFreesItsPortAtOnce() throws Exception {
        run(() -> {
            SocketAddress address = listener.getLocalAddress();
            loop().sockAccept(listener).cancel();
            listener.close();
            assertEquals(address, keep(ServerSocketChannel.open()).bind(address).getLocalAddress());
        });
    }

    @Test
    @Tag("K3")
    void aSecondWaiterIsRefusedAndTheFirstIsUnharmed() throws Exception {
        run(() -> {
            Future<byte[]> first = loop().sockRecv(far, 9);
            assertFails(IllegalStateException.class, "while sockRecv waits", () -> loop().sockRecv(far, 9));
            assertFails(IllegalStateException.class, "while sockRecv waits", () -> loop().addReader(far, () -> {}));
            assertFalse(loop().removeReader(far));
            await(loop().sockSendAll(near, bytes("first")));
            assertEquals("first", text(await(first)));
        });
    }

    @Test
    @Tag("K3")
    void closingAChannelFailsItsWaiters() throws Exception {
        run(() -> {
            List<Future<?>> waiters = List.of(
                    loop().sockRecv(near, 9),
                    loop().sockSendAll(near, noise(MORE_THAN_THE_BUFFERS)),
                    loop().sockAccept(listener));
            letPollsPass();
            near.close();
            listener.close();
            waiters.forEach(waiter -> assertThrows(ClosedChannelException.class, waiter::await));
            assertThrows(ClosedChannelException.class, loop().sockRecv(near, 9)::await);
        });
    }

    @Test
    @Tag("K3")
    void aBlockingChannelIsRefused() throws Exception {
        run(() -> {
            far.configureBlocking(true);
            assertFails(IllegalArgumentException.class, "configureBlocking(false)", () -> loop().sockRecv(far, 9));
            assertFails(
                    IllegalArgumentException.class, "configureBlocking(false)", () -> loop().addWriter(far, () -> {}));
        });
    }

    @Test
    @Tag("K5")
    void aChannelThatAnotherSelectorHasIsRefused() throws Exception {
        run(() -> {
            try (Selector other = Selector.open()) {
                far.register(other, SelectionKey.OP_READ);
                assertFails(IllegalStateException.class, "owns it", () -> loop().sockRecv(far, 9));
            }
        });
    }

    @Test
    void aReceiveWithNoRoomIsRefused() throws Exception {
        run(() -> {
            assertFails(IllegalArgumentException.class, "not 0", () -> loop().sockRecv(far, 0));
            assertFails(
                    IllegalArgumentException.class, "not 0", () -> loop().sockRecvInto(far, ByteBuffer.allocate(0)));
        });
    }

    @Test
    void manySocketsAreServedByOneThread() throws Exception {
        run(() -> {
            List<DatagramChannel> channels = new ArrayList<>();
            List<Future<byte[]>> waiters = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                channels.add(udp());
                waiters.add(loop().sockRecv(channels.get(i), 9));
            }
            assertEquals(
                    1,
                    Thread.getAllStackTraces().keySet().stream()
                            .filter(thread -> thread.getName().equals("asyncio-selector"))
                            .count());
            DatagramChannel sender = udp();
            for (int i = 0; i < 200; i++) {
                await(loop().sockSendTo(sender, bytes("" + i), channels.get(i).getLocalAddress()));
            }
            List<byte[]> received = await(gather(waiters));
            for (int i = 0; i < 200; i++) {
                assertEquals("" + i, text(received.get(i)));
            }
        });
    }

    @Test
    void closingTheLoopCancelsTheWaitersAndLeavesTheChannelsOpen() throws Exception {
        List<Future<?>> left = new ArrayList<>();
        run(() -> {
            left.add(loop().sockRecv(far, 9));
            loop().addReader(near, () -> {});
        });
        assertTrue(left.get(0).isCancelled());
        near.configureBlocking(true);
        far.configureBlocking(true);
        near.write(ByteBuffer.wrap(bytes("!")));
        assertEquals('!', far.socket().getInputStream().read());
    }

    @Test
    void tasksThatReceiveIntoALargeHeapBufferKeepNoDirectCopyOfIt() throws Exception {
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .findFirst()
                .orElseThrow();
        run(() -> {
            ByteBuffer buffer = ByteBuffer.allocate(16 << 20);
            DatagramChannel socket = udp();
            await(loop().sockSendAll(near, bytes("abc")));
            await(loop().sockSendTo(socket, bytes("def"), socket.getLocalAddress()));
            long before = direct.getMemoryUsed();

            assertEquals(3, await(loop().sockRecvInto(far, buffer)));
            await(loop().sockRecvFromInto(socket, buffer));

            assertEquals("abcdef", text(Arrays.copyOf(buffer.array(), buffer.position())));
            assertTrue(direct.getMemoryUsed() - before < 1 << 20, direct.getMemoryUsed() - before + " bytes more");
        });
    }
}
