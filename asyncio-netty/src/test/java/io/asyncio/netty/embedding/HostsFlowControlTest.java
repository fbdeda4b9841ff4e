package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.onceStill;
import static io.asyncio.contract.Steps.until;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.contract.Recorder;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.traffic.ChannelTrafficShapingHandler;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A host's handlers that hold input back, switch reading on and off, or leave output behind. */
@Tag("embedding")
final class HostsFlowControlTest {
    private static final class Meter extends ChannelInboundHandlerAdapter {
        final AtomicInteger bytes = new AtomicInteger();
        final CompletableFuture<Channel> channel = new CompletableFuture<>();

        @Override
        public void handlerAdded(ChannelHandlerContext ctx) {
            channel.complete(ctx.channel());
        }

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            bytes.addAndGet(((ByteBuf) message).readableBytes());
            ctx.fireChannelRead(message);
        }

        void awaitPause(Host host) throws Exception {
            Channel socket = channel.get();
            host.run(() -> until(() -> !socket.config().isAutoRead(), socket));
        }
    }

    private static Peer connectToLines(Host host, ChannelHandler first, ChannelHandler last) throws IOException {
        return Peer.connect(host.serve(
                pipeline -> pipeline.addLast(first, new LineBasedFrameDecoder(9), new FlowControlHandler(), last)));
    }

    @ParameterizedTest
    @EnumSource
    void theEndDoesNotOvertakeInputThatIsHeldBackDuringAPause(IoBackend io) throws Exception {
        Meter meter = new Meter();
        Recorder protocol = new Recorder().paused();
        try (Host host = Host.start(io);
                Peer peer = connectToLines(host, meter, new ProtocolHandler(protocol))) {
            meter.awaitPause(host);
            peer.send("one\ntwo\nthree\n").halfClose();
            host.run(() -> {
                onceStill(meter.bytes::get);
                protocol.transport.resumeReading();
                protocol.awaitLoss();
                assertEquals("onetwothree", protocol.text());
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void norMessagesThatAreHeldBackBecauseTooManyWait(IoBackend io) throws Exception {
        Meter meter = new Meter();
        CompletableFuture<Void> allSent = new CompletableFuture<>();
        MessageHandler counter = new MessageHandler(ByteBuf.class, stream -> {
            await(allSent);
            onceStill(meter.bytes::get);
            int count = 0;
            while (stream.receive() != null) {
                count++;
            }
            stream.send(Unpooled.wrappedBuffer(Peer.bytes("" + count)));
        });
        try (Host host = Host.start(io);
                Peer peer = connectToLines(host, meter, counter)) {
            peer.send("line\n".repeat(3000));
            meter.awaitPause(host);
            peer.send("line\n".repeat(3000)).halfClose();
            allSent.complete(null);
            assertEquals("6000", peer.readAll());
        }
    }

    @ParameterizedTest
    @EnumSource
    void norWhatIsHeldBackBecauseATrafficShaperHasPaused(IoBackend io) throws Exception {
        Recorder protocol = new Recorder();
        try (Host host = Host.start(io);
                Peer peer = connectToLines(
                        host, new ChannelTrafficShapingHandler(0, 5000, 100, 200), new ProtocolHandler(protocol))) {
            peer.send("line\n".repeat(1000)).halfClose();
            host.run(() -> {
                protocol.awaitLoss();
                assertEquals(4000, protocol.size());
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void norDoesAReset(IoBackend io) throws Exception {
        Meter meter = new Meter();
        Recorder protocol = new Recorder().paused();
        try (Host host = Host.start(io);
                Peer peer = connectToLines(host, meter, new ProtocolHandler(protocol))) {
            meter.awaitPause(host);
            peer.send("one\ntwo\nthree\n").reset();
            host.run(() -> {
                onceStill(meter.bytes::get);
                protocol.transport.resumeReading();
                assertInstanceOf(IOException.class, protocol.awaitLoss());
                assertEquals("onetwothree", protocol.text());
            });
        }
    }

    @Test
    void whatIsHeldBackDoesNotFollowAMessageThatAHandlerFailedOn() throws Exception {
        Recorder protocol = new Recorder();
        ChannelHandler refuser = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object line) throws IOException {
                if (((ByteBuf) line).getByte(0) == '!') {
                    ((ByteBuf) line).release();
                    throw new IOException("a bad line");
                }
                ctx.fireChannelRead(line);
            }
        };
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new ChannelTrafficShapingHandler(0, 5000, 100, 200),
                        new LineBasedFrameDecoder(9),
                        new FlowControlHandler(),
                        refuser,
                        new ProtocolHandler(protocol))))) {
            peer.send("one\n!\n" + "late\n".repeat(300));
            host.run(() -> {
                assertInstanceOf(IOException.class, protocol.awaitLoss());
                assertEquals("one", protocol.text());
            });
        }
    }

    /** Netty's traffic shapers do that at the end of each pause of their own. */
    @ParameterizedTest
    @EnumSource
    void aPauseHoldsThoughAnotherHandlerTurnsReadingOn(IoBackend io) throws Exception {
        Meter meter = new Meter();
        Recorder protocol = new Recorder().paused();
        try (Host host = Host.start(io);
                Peer peer =
                        Peer.connect(host.serve(pipeline -> pipeline.addLast(meter, new ProtocolHandler(protocol))))) {
            meter.awaitPause(host);
            Channel channel = meter.channel.get();
            host.run(() -> NettyLoop.onLoop(() -> channel.config().setAutoRead(true)));
            // A read that was under way at the pause may take one.
            for (int sent = 0; sent < 4; sent++) {
                peer.send("x");
                host.run(() -> onceStill(meter.bytes::get));
            }
            assertTrue(meter.bytes.get() <= 1, meter.bytes + " bytes were read");
            host.run(() -> {
                protocol.transport.resumeReading();
                protocol.awaitText("xxxx");
                protocol.transport.close();
            });
        }
    }

    @Test
    void aCloseWaitsForAnotherHandlersOutputForAsLongAsThePeerTakesSome() throws Exception {
        byte[] reply = Peer.noise(3 << 20);
        ClientHandler leaveOutput = (reader, writer) -> {
            Channel channel = writer.transport().unwrap(Channel.class);
            NettyLoop.onLoop(() -> channel.writeAndFlush(Unpooled.wrappedBuffer(reply)));
        };
        ServerOptions impatient = ServerOptions.DEFAULT
                .withStallTimeout(Duration.ofMillis(600))
                .withOption(StandardSocketOptions.SO_SNDBUF, 32 << 10);
        try (Host host = Host.start()) {
            host.run(() -> {
                try (Server server = Streams.startServer(leaveOutput, Host.LOOPBACK, 0, impatient);
                        var peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                    byte[] got = new byte[reply.length];
                    for (int start = 0; start < got.length; start += 32 << 10) {
                        System.arraycopy(peer.reader().readExactly(32 << 10), 0, got, start, 32 << 10);
                        sleep(Duration.ofMillis(20));
                    }
                    assertArrayEquals(reply, got);
                    assertEquals(0, peer.reader().readAll().length);
                }
            });
        }
    }
}
