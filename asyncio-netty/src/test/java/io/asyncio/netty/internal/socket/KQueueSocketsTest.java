package io.asyncio.netty.internal.socket;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.asyncio.netty.IoBackend;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.unix.Socket;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Takes the steps of kqueue's reading by hand, over the native code that it shares with epoll. */
@SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
final class KQueueSocketsTest {
    private static RecvByteBufAllocator.Handle handleOf(boolean connected) {
        DatagramChannel channel = mock(DatagramChannel.class);
        when(channel.isConnected()).thenReturn(connected);
        return KQueueSockets.create().datagramAllocator(channel).newHandle();
    }

    @Test
    @Tag("D1")
    void onAConnectedSocketAnEmptyDatagramCountsAsOneAndNoDatagramAsNone() throws Exception {
        assumeTrue(IoBackend.EPOLL.isAvailable());
        RecvByteBufAllocator.Handle handle = handleOf(true);
        ByteBuffer buffer = ByteBuffer.allocateDirect(handle.guess());
        Socket socket = Socket.newSocketDgram();
        try (DatagramSocket peer = new DatagramSocket(0, InetAddress.getByName("127.0.0.1"))) {
            socket.connect(peer.getLocalSocketAddress());
            for (int size : new int[] {0, 5}) {
                peer.send(new DatagramPacket(new byte[size], size, socket.localAddress()));
            }
            List<Integer> delivered = new ArrayList<>();
            while (!delivered.contains(5)) {
                int read = socket.read(buffer, 0, buffer.limit());
                handle.lastBytesRead(read);
                if (handle.lastBytesRead() > 0) {
                    delivered.add(Math.max(read, 0));
                }
            }
            assertEquals(List.of(0, 5), delivered);
            handle.lastBytesRead(socket.read(buffer, 0, buffer.limit()));
            assertEquals(0, handle.lastBytesRead());
        } finally {
            socket.close();
        }
    }

    @Test
    void onAnUnconnectedSocketNoDatagramStaysNone() {
        RecvByteBufAllocator.Handle handle = handleOf(false);
        handle.lastBytesRead(-1);
        assertTrue(handle.lastBytesRead() < 0);
    }
}
