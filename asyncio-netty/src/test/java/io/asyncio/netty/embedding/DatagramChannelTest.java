package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.getRunningLoop;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.support.Logs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("embedding")
final class DatagramChannelTest {
    /** It pauses after each datagram, which on epoll leaves the socket with no event to wait for. */
    private static final class HaltingEcho implements DatagramProtocol {
        private DatagramTransport transport;

        @Override
        public void connectionMade(DatagramTransport transport) {
            this.transport = transport;
        }

        @Override
        public void datagramReceived(byte[] data, InetSocketAddress sender) {
            transport.sendTo(data, sender);
            transport.pauseReading();
            getRunningLoop().callLater(Duration.ofMillis(5), transport::resumeReading);
        }
    }

    @ParameterizedTest
    @EnumSource
    void datagramsOfEverySizeAreEchoedWholeAcrossPauses(IoBackend io) throws Exception {
        try (Host host = Host.start(io);
                DatagramSocket peer = new DatagramSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            Channel channel = host.bindDatagrams(new ProtocolHandler(new HaltingEcho()));
            peer.setSoTimeout(20_000);
            // The oldest Nettys drop an empty one.
            int least = Host.isAtLeast(141, 21) ? 0 : 2;
            for (int size : new int[] {9000, 1, least, 2049, 8000}) {
                byte[] data = Peer.noise(size);
                peer.send(new DatagramPacket(data, size, channel.localAddress()));
                DatagramPacket reply = new DatagramPacket(new byte[65_536], 65_536);
                peer.receive(reply);
                assertArrayEquals(data, Arrays.copyOf(reply.getData(), reply.getLength()));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void datagramsThatAPauseHeldGoToTheNextHandlerAtARemoval(IoBackend io) throws Exception {
        BlockingQueue<Integer> sizes = new LinkedBlockingQueue<>();
        DatagramProtocol takesOne = new DatagramProtocol() {
            private DatagramTransport transport;

            @Override
            public void connectionMade(DatagramTransport made) {
                transport = made;
            }

            @Override
            public void datagramReceived(byte[] data, InetSocketAddress sender) {
                transport.pauseReading();
                sizes.add(data.length);
            }
        };
        var next = new SimpleChannelInboundHandler<io.netty.channel.socket.DatagramPacket>() {
            @Override
            protected void channelRead0(ChannelHandlerContext ctx, io.netty.channel.socket.DatagramPacket packet) {
                sizes.add(packet.content().readableBytes());
            }
        };
        try (Host host = Host.start(io);
                DatagramSocket peer = new DatagramSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            Channel channel = host.bindDatagrams(new ProtocolHandler(takesOne));
            // The loop stands still meanwhile, and then finds them all in one round of reads.
            host.run(() -> {
                for (int size = 1; size <= 5; size++) {
                    peer.send(new DatagramPacket(new byte[size], size, channel.localAddress()));
                }
            });
            assertEquals(1, sizes.poll(20, TimeUnit.SECONDS));
            // From another thread, Netty itself drops what comes before the new handler is told of its place.
            host.netty().execute(() -> channel.pipeline().replace(ProtocolHandler.class, null, next));
            for (int size = 2; size <= 5; size++) {
                assertEquals(size, sizes.poll(20, TimeUnit.SECONDS));
            }
        }
    }

    @Test
    void aMessageOfTheWrongTypeIsNamedAndReleasedAndTheChannelGoesOn(Logs logs) throws Exception {
        try (Host host = Host.start()) {
            Channel channel = host.bindDatagrams(new ProtocolHandler(new HaltingEcho()));
            ByteBuf bare = Unpooled.buffer();
            channel.pipeline().fireChannelRead(bare);
            assertTrue(logs.take("The pipeline of")
                    .getThrown()
                    .getMessage()
                    .contains(bare.getClass().getName()));
            host.run(() -> assertTrue(channel.isOpen() && bare.refCnt() == 0));
        }
    }

    @Test
    void aProtocolForTheOtherKindOfChannelIsNamed(Logs logs) throws Exception {
        try (Host host = Host.start()) {
            host.bindDatagrams(new ProtocolHandler(new Echo())).closeFuture().sync();
            assertTrue(logs.take("Cannot serve").getThrown().getMessage().contains("Echo is for streams"));

            try (Peer peer =
                    Peer.connect(host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(new HaltingEcho()))))) {
                peer.readAll();
            }
            assertTrue(logs.take("Cannot serve").getThrown().getMessage().contains("HaltingEcho is for datagrams"));
        }
    }
}
