package io.asyncio.netty;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.contract.Recorder;
import io.asyncio.contract.Steps;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that keeps to back-pressure loses no client to the memory budget for being slow, or for being slow itself. */
final class SlowPeersTest {
    private static final String LOOPBACK = "127.0.0.1";

    @ParameterizedTest
    @CsvSource({
        "sharedMessage, 16000000",
        "sharedWrite, 16000000",
        "removedHandlers, 16000000",
        "tlsDownloads, 4000000",
        "unreadUploads, 4000000"
    })
    void nobodyIsReset(String scene, long budget) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Dio.asyncio.outputBudget=" + budget), Scenes.class, scene)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertFalse(child.output().split("THE END", -1)[0].contains("Aborted"), child.output());
        }
    }

    @Test
    void aBufferThatThePoolHandsOutAgainIsNotTakenForASharedOne() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Dio.asyncio.outputBudget=16000000"), Scenes.class, "recycled")) {
            assertEquals(0, child.awaitExit(), child.output());
        }
    }

    static final class Scenes {
        private static final List<Socket> UNREAD = new ArrayList<>();

        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                switch (arguments[0]) {
                    case "sharedMessage" -> downloadOneBuffer(true);
                    case "sharedWrite" -> downloadOneBuffer(false);
                    case "recycled" -> downloadOwnBuffers();
                    case "removedHandlers" -> leaveWhileSending();
                    case "tlsDownloads" -> downloadOverTls();
                    default -> uploadToSleepers();
                }
                System.err.println("THE END");
                floodUntilReset(3 * Long.getLong("io.asyncio.outputBudget"));
            });
        }

        private static Socket connect(Server server) throws IOException {
            Socket socket = new Socket();
            socket.setReceiveBufferSize(16 * 1024);
            socket.connect(new InetSocketAddress(LOOPBACK, server.port()));
            return socket;
        }

        private static long readToTheEnd(Socket client) throws Exception {
            try (client) {
                return toThread(() -> client.getInputStream().transferTo(OutputStream.nullOutputStream()));
            }
        }

        private static void downloadOneBuffer(boolean asMessage) throws Exception {
            int size = 12_000_000;
            ByteBuf body = Unpooled.directBuffer(size).writeZero(size);
            int[] begun = {0};
            Supplier<ByteBuf> share = () -> {
                begun[0]++;
                return body.retainedDuplicate();
            };
            Server server = asMessage
                    ? MessageStream.startServer(
                            stream -> stream.send(share.get()), LOOPBACK, 0, ByteBuf.class, List::of)
                    : Streams.startServer(
                            (reader, writer) -> ByteBufProtocol.write(writer.transport(), share.get()), LOOPBACK, 0);
            List<Socket> clients = new ArrayList<>();
            while (clients.size() < 20) {
                clients.add(new Socket(LOOPBACK, server.port()));
            }
            Steps.until(() -> begun[0] == clients.size(), "clients not served");
            Steps.settle();
            for (Socket client : clients) {
                assertEquals(size, readToTheEnd(client));
            }
            Steps.until(() -> body.refCnt() == 1, body);
            body.release();
        }

        private static void leaveWhileSending() throws Exception {
            ByteBuf body = Unpooled.directBuffer(12_000_000).writeZero(12_000_000);
            for (int i = 0; i < 5; i++) {
                Recorder near = new Recorder();
                ProtocolHandler handler = new ProtocolHandler(near);
                UNREAD.add(new Socket(LOOPBACK, TlsKit.host(handler)));
                near.awaitEvent("made");
                ByteBufProtocol.write(near.transport, body.retainedDuplicate());
                Steps.settle();
                near.transport.unwrap(Channel.class).pipeline().remove(handler);
                near.awaitLoss();
            }
        }

        private static void downloadOwnBuffers() throws Exception {
            List<Transport> served = new ArrayList<>();
            Server server = MessageStream.startServer(
                    stream -> {
                        served.add(stream.transport());
                        ByteBufAllocator pool = stream.channel().alloc();
                        for (int size : new int[] {200_000, 8_000_000}) {
                            stream.send(pool.directBuffer(size).writeZero(size));
                        }
                    },
                    LOOPBACK,
                    0,
                    ByteBuf.class,
                    List::of);
            List<Socket> clients = new ArrayList<>();
            while (clients.size() < 10) {
                clients.add(connect(server));
                Steps.until(() -> served.size() == clients.size(), "a client not served");
            }
            Steps.settle();
            long unsent = served.stream().mapToLong(Transport::writeBufferSize).sum();
            assertTrue(unsent > 0 && unsent <= 32_000_000, unsent + " bytes wait");
            served.forEach(Transport::abort);
        }

        private static void downloadOverTls() throws Exception {
            AsyncEvent stop = new AsyncEvent();
            byte[] piece = new byte[16_000];
            long[] written = {0};
            Server server = Streams.startServer(
                    (reader, writer) -> {
                        while (!stop.isSet()) {
                            writer.write(piece);
                            written[0] += piece.length;
                            writer.drain();
                        }
                    },
                    LOOPBACK,
                    0,
                    ServerOptions.DEFAULT.withTls(TlsKit.SERVER));
            List<Socket> clients = new ArrayList<>();
            while (clients.size() < 24) {
                clients.add(toThread(() -> TlsKit.blockingClient(connect(server), "TLSv1.3")));
                Steps.onceStill(() -> written[0]);
            }
            stop.set();
            long received = 0;
            for (Socket client : clients) {
                received += readToTheEnd(client);
            }
            assertEquals(written[0], received);
        }

        private static void uploadToSleepers() throws Exception {
            AsyncEvent go = new AsyncEvent();
            long[] received = {0};
            Server server = Streams.startServer(
                    (reader, writer) -> {
                        go.await();
                        for (byte[] piece; (piece = reader.read(65_536)) != null; ) {
                            received[0] += piece.length;
                        }
                    },
                    LOOPBACK,
                    0);
            long sent = 0;
            for (int i = 0; i < 80; i++) {
                try (SocketChannel client = SocketChannel.open(new InetSocketAddress(LOOPBACK, server.port()))) {
                    client.configureBlocking(false);
                    sent += client.write(ByteBuffer.allocate(400_000));
                    Steps.settle();
                }
            }
            assertTrue(sent > 16_000_000, "the kernel took only " + sent);
            pauseAtOwnMarks();
            go.set();
            long all = sent;
            Steps.until(() -> received[0] == all, "uploads missing");
        }

        /** Though memory is short, and they equal those of TLS. */
        private static void pauseAtOwnMarks() throws Exception {
            try (var listener = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK))) {
                Recorder near = new Recorder();
                await(getRunningLoop().createConnection(() -> near, LOOPBACK, listener.getLocalPort()));
                near.transport.setWriteBufferLimits(WriteBufferLimits.ofHigh(512 * 1024));
                while (!near.has("pause")) {
                    near.transport.write(new byte[16_000]);
                }
                assertTrue(near.transport.writeBufferSize() > 512 * 1024);
                near.transport.abort();
            }
        }

        /** Were anything still taken off the budget's total, this would pass unpunished. */
        private static void floodUntilReset(long size) throws Exception {
            try (var listener = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK))) {
                StreamWriter writer = Streams.openConnection(LOOPBACK, listener.getLocalPort())
                        .writer();
                while (!writer.isClosing() && writer.transport().writeBufferSize() < size) {
                    writer.write(new byte[100_000]);
                }
                Steps.until(writer::isClosing, "a flood that goes on");
                assertThrows(IOException.class, writer::drain);
            }
        }
    }
}
