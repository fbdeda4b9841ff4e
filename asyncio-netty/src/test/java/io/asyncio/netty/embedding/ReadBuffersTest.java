package io.asyncio.netty.embedding;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.contract.Steps;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncQueue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The connections of a loop read into the same few buffers, again and again. */
@Tag("embedding")
final class ReadBuffersTest {
    private static final int CLIENTS = 20;
    private static final int WAVES = 100;

    private final Random random = new Random(4096);
    private final AtomicInteger allocations = new AtomicInteger();
    private final AtomicInteger reads = new AtomicInteger();
    private final Map<Integer, ByteArrayOutputStream> receivedByPort = new ConcurrentHashMap<>();
    private final Semaphore bytesReceived = new Semaphore(0);

    private final class CountingAllocator extends PooledByteBufAllocator {
        CountingAllocator() {
            // With no arena, nothing is left for a finalizer to free.
            super(true, 0, 0, defaultPageSize(), defaultMaxOrder(), 0, 0, false);
        }

        @Override
        protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
            allocations.incrementAndGet();
            return super.newDirectBuffer(initialCapacity, maxCapacity);
        }
    }

    private final class Recorder implements Protocol {
        private final ByteArrayOutputStream received = new ByteArrayOutputStream();

        @Override
        public void connectionMade(Transport transport) {
            receivedByPort.put(((InetSocketAddress) transport.remoteAddress()).getPort(), received);
        }

        @Override
        public void dataReceived(byte[] data) {
            reads.incrementAndGet();
            received.writeBytes(data);
            bytesReceived.release(data.length);
        }
    }

    /** Checks that each connection gets its own bytes. */
    private void sendWaves(IoBackend io, IntSupplier sizes) throws Exception {
        List<Socket> crowd = new ArrayList<>();
        try (Host host = Host.start(io).childOption(ChannelOption.ALLOCATOR, new CountingAllocator())) {
            int port = host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(new Recorder())));
            while (crowd.size() < CLIENTS) {
                crowd.add(new Socket(Host.LOOPBACK, port));
                crowd.get(crowd.size() - 1).setTcpNoDelay(true);
            }
            for (int wave = 0; wave < WAVES; wave++) {
                byte[][] messages = new byte[CLIENTS][];
                for (int i = 0; i < CLIENTS; i++) {
                    messages[i] = new byte[sizes.getAsInt()];
                    random.nextBytes(messages[i]);
                }
                // On the loop, so that one poll finds them all.
                host.run(() -> {
                    for (int i = 0; i < CLIENTS; i++) {
                        crowd.get(i).getOutputStream().write(messages[i]);
                    }
                });
                for (byte[] message : messages) {
                    bytesReceived.acquire(message.length);
                }
                for (int i = 0; i < CLIENTS; i++) {
                    ByteArrayOutputStream received =
                            receivedByPort.get(crowd.get(i).getLocalPort());
                    assertArrayEquals(messages[i], received.toByteArray());
                    received.reset();
                }
            }
        } finally {
            for (Socket socket : crowd) {
                socket.close();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void steadyShortInputNeedsNoNewBuffers(IoBackend io) throws Exception {
        sendWaves(io, () -> 1024);
        assertTrue(allocations.get() <= 4 * CLIENTS, allocations + " buffers for " + CLIENTS * WAVES + " messages");
    }

    @ParameterizedTest
    @EnumSource
    void steadyLongerInputComesInOnePiece(IoBackend io) throws Exception {
        sendWaves(io, () -> 5000);
        assertTrue(reads.get() <= CLIENTS * (WAVES + 5), reads + " reads for " + CLIENTS * WAVES + " messages");
    }

    @ParameterizedTest
    @EnumSource
    void inputOfChangingSizesStaysWithItsConnection(IoBackend io) throws Exception {
        int[] sizes = {1, 100, 4095, 4096, 4097, 20_000};
        sendWaves(io, () -> sizes[random.nextInt(sizes.length)]);
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL"})
    @SuppressWarnings("deprecation") // The option's name in 4.1.
    void aPauseTakesHoldWithinAPollOfAHostsChannel(IoBackend io) throws Exception {
        AtomicInteger taken = new AtomicInteger();
        ChannelHandler meter = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object bytes) {
                taken.addAndGet(((ByteBuf) bytes).readableBytes());
                ctx.fireChannelRead(bytes);
            }
        };
        try (Host host = Host.start(io).childOption(ChannelOption.SO_RCVBUF, 4 << 20)) {
            // Small reads, so that the kernel has many of them waiting whatever its limits are.
            host.childOption(
                    ChannelOption.RCVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(8192).maxMessagesPerRead(1000));
            AsyncQueue<Transport> served = new AsyncQueue<>();
            int port = host.serve(pipeline -> pipeline.addLast(meter, new ProtocolHandler(new Protocol() {
                private Transport transport;

                @Override
                public void connectionMade(Transport made) {
                    transport = made;
                    transport.pauseReading();
                    served.putNowait(made);
                }

                @Override
                public void dataReceived(byte[] data) {
                    transport.pauseReading();
                }
            })));
            host.run(() -> {
                StreamPair peer = Streams.openConnection(Host.LOOPBACK, port);
                Transport transport = served.get();
                peer.writer().write(new byte[8 << 20]);
                Steps.onceStill(peer.writer().transport()::writeBufferSize);

                transport.resumeReading();
                Steps.until(() -> taken.get() > 0, "nothing read");

                assertTrue(Steps.onceStill(taken::get) <= 64 * 1024, taken + " bytes were read");
                peer.writer().transport().abort();
            });
        }
    }
}
