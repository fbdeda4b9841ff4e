package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.netty.NettyLoop.onLoop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.CancelledError;
import io.asyncio.Task;
import io.asyncio.net.Server;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Cancels a conversation after 0, 1, 2 and more passes of the loop, until it runs to its end. The checks that follow
 * every test then find any buffer or socket that one of those left.
 */
@Tag("embedding")
final class CancellationLeakTest {
    private static final int LARGE = 200_000;
    private static final int MOST_SWEEPS = 20;

    private final Set<String> cancelledIn = new TreeSet<>();

    private void step(String name, Action step) throws Exception {
        try {
            step.run();
        } catch (CancelledError cancellation) {
            cancelledIn.add(name);
            throw cancellation;
        }
    }

    /** A real socket takes more passes in one run than in the next, so a single sweep can miss a step. */
    private void assertCancelsIn(Set<String> steps, Action sweep) throws Exception {
        for (int sweeps = 0; sweeps < MOST_SWEEPS && !cancelledIn.containsAll(steps); sweeps++) {
            sweep.run();
        }
        assertEquals(steps, cancelledIn);
    }

    private static void cancelAtEveryPass(Action conversation) throws Exception {
        for (int passes = 0; ; passes += 1 + passes / 50) {
            Task<?> task = createTask(conversation);
            for (int pass = 0; pass < passes && !task.isDone(); pass++) {
                sleep(Duration.ZERO);
            }
            task.cancel();
            waitAll(List.of(task));
            if (!task.isCancelled()) {
                task.result();
                return;
            }
        }
    }

    private static ChannelHandler[] frames() {
        return new ChannelHandler[] {new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4), new LengthFieldPrepender(4)
        };
    }

    private static ByteBuf pooled(int size) {
        return ByteBufAllocator.DEFAULT.directBuffer(size).writeZero(size);
    }

    /** So that a large write has to wait. */
    private static void narrow(Channel channel) {
        channel.config().setOption(ChannelOption.SO_SNDBUF, 16_384);
    }

    private static void echoTwice(MessageStream<ByteBuf, ByteBuf> stream) throws IOException {
        for (ByteBuf frame; (frame = stream.receive()) != null; ) {
            stream.send(frame.retainedDuplicate());
            stream.send(frame.retainedDuplicate());
        }
    }

    @ParameterizedTest
    @EnumSource
    void inAMessageStream(IoBackend io) throws Exception {
        assertCancelsIn(Set.of("connect", "send", "receive", "awaitEndOfInput"), () -> sweepMessageStream(io));
    }

    private void sweepMessageStream(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            host.run(() -> {
                Server server = MessageStream.startServer(
                        CancellationLeakTest::echoTwice, Host.LOOPBACK, 0, ByteBuf.class, () -> List.of(frames()));
                cancelAtEveryPass(() -> step("connect", () -> {
                    try (MessageStream<ByteBuf, ByteBuf> stream =
                            MessageStream.connect(Host.LOOPBACK, server.port(), ByteBuf.class, frames())) {
                        narrow(stream.channel());
                        stream.transport().setWriteBufferLimits(new WriteBufferLimits(0, 0));
                        step("send", () -> stream.send(pooled(LARGE)));
                        step(
                                "receive",
                                () -> assertEquals(LARGE, stream.receive().readableBytes()));
                        stream.receive();
                        stream.send(pooled(1));
                        stream.transport().writeEof();
                        step("awaitEndOfInput", stream::awaitEndOfInput);
                    }
                }));
                server.shutdown(Duration.ofSeconds(20));
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void inAStreamHandlerAndInAWriteOfTheHosts(IoBackend io) throws Exception {
        assertCancelsIn(Set.of("read", "drain", "await"), () -> sweepStreamHandler(io));
    }

    private void sweepStreamHandler(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            int[] passes = {0};
            boolean[] finished = {false};
            int port = host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                narrow(pipeline.channel());
                cancelAfter(passes[0], currentTask());
                writer.write(new byte[1]);
                step("read", () -> reader.readExactly(1));
                writer.write(new byte[LARGE]);
                step("drain", writer::drain);
                step("await", () -> await(onLoop(() -> pipeline.writeAndFlush(pooled(LARGE)))));
                finished[0] = true;
            })));
            host.run(() -> {
                for (; !finished[0]; passes[0] += 1 + passes[0] / 50) {
                    try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
                        peer.writer().write(peer.reader().readExactly(1));
                        int length = peer.reader().readAll().length;
                        assertTrue(length == 0 || length == 2 * LARGE, "a clean end after " + length + " bytes");
                    } catch (IOException cut) {
                        assertFalse(finished[0], cut::toString);
                    }
                }
            });
        }
    }

    private static void cancelAfter(int passes, Task<?> task) {
        getRunningLoop().callSoon(() -> {
            if (passes == 0) {
                task.cancel();
            } else {
                cancelAfter(passes - 1, task);
            }
        });
    }
}
