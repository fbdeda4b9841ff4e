package io.asyncio.netty.embedding;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.ProtocolHandler;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A loop that is busy with many connections sends their replies in groups. */
@Tag("embedding")
final class CrowdTest {
    private static ChannelHandler prompting(String prompt) {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelReadComplete(ChannelHandlerContext ctx) {
                if (!prompt.isEmpty()) {
                    ctx.writeAndFlush(Unpooled.wrappedBuffer(Peer.bytes(prompt)));
                }
            }
        };
    }

    /** Returns how many requests came while another connection's reply was waiting. */
    private static int echoWaves(IoBackend io, int clients, int waves, long nanosEach, String prompt) throws Exception {
        List<Transport> transports = new ArrayList<>();
        AtomicInteger overtaking = new AtomicInteger();
        class Worker implements Protocol {
            private Transport transport;

            @Override
            public void connectionMade(Transport made) {
                transport = made;
                transports.add(made);
            }

            @Override
            public void dataReceived(byte[] data) {
                if (transports.stream().anyMatch(other -> other.writeBufferSize() > 0)) {
                    overtaking.incrementAndGet();
                }
                for (long began = System.nanoTime(); System.nanoTime() - began < nanosEach; ) {
                    Thread.onSpinWait();
                }
                transport.write(data);
            }
        }
        List<Peer> crowd = new ArrayList<>();
        try (Host host = Host.start(io)) {
            int port = host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(new Worker()), prompting(prompt)));
            while (crowd.size() < clients) {
                crowd.add(Peer.connect(port));
            }
            for (int wave = 0; wave < waves; wave++) {
                String suffix = "/" + wave;
                // On the loop, so that one poll finds them all.
                host.run(() -> {
                    for (int i = 0; i < clients; i++) {
                        crowd.get(i).send(i + suffix);
                    }
                });
                for (int i = 0; i < clients; i++) {
                    String reply = i + suffix + prompt;
                    assertEquals(reply, crowd.get(i).read(reply.length()));
                }
            }
        } finally {
            for (Peer peer : crowd) {
                peer.close();
            }
        }
        return overtaking.get();
    }

    @ParameterizedTest
    @EnumSource
    void eachReplyLeavesWithoutFurtherInput(IoBackend io) throws Exception {
        echoWaves(io, 41, 100, 0, "");
    }

    @ParameterizedTest
    @EnumSource
    void whatAnotherHandlerWritesAfterTheReadFollowsTheReply(IoBackend io) throws Exception {
        echoWaves(io, 41, 100, 0, ">");
    }

    @ParameterizedTest
    @CsvSource({"15, 100, 0", "20, 3, 500"})
    void noReplyWaitsAmongFewConnectionsOrSlowProtocols(int clients, int waves, long microsEach) throws Exception {
        assertEquals(0, echoWaves(IoBackend.NIO, clients, waves, TimeUnit.MICROSECONDS.toNanos(microsEach), ""));
    }
}
