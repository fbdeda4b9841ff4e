package io.asyncio.sockets;

import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.support.OnAnyLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a connected pair of non-blocking sockets with small buffers, and closes all that it opens. */
public abstract class WithChannels extends OnAnyLoop {
    protected static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final List<SelectableChannel> opened = new ArrayList<>();
    protected ServerSocketChannel listener;
    protected SocketChannel near;
    protected SocketChannel far;

    @BeforeEach
    protected void connect() throws IOException {
        listener = ServerSocketChannel.open()
                .setOption(StandardSocketOptions.SO_RCVBUF, 128 * 1024)
                .bind(ANY_PORT);
        near = keep(SocketChannel.open(listener.getLocalAddress()));
        near.setOption(StandardSocketOptions.SO_SNDBUF, 128 * 1024);
        far = keep(listener.accept());
        keep(listener);
    }

    @AfterEach
    protected void closeChannels() throws IOException {
        for (SelectableChannel channel : opened) {
            channel.close();
        }
    }

    protected <C extends SelectableChannel> C keep(C channel) throws IOException {
        opened.add(channel);
        channel.configureBlocking(false);
        return channel;
    }

    protected DatagramChannel udp() throws IOException {
        return keep(DatagramChannel.open().bind(ANY_PORT));
    }

    /** Suspends while the loop finds a channel of its own ready, so that it would have found any other that is. */
    protected void letPollsPass() throws Exception {
        DatagramChannel marker = udp();
        for (int poll = 0; poll < 3; poll++) {
            Future<byte[]> found = loop().sockRecv(marker, 1);
            marker.send(ByteBuffer.allocate(1), marker.getLocalAddress());
            found.await();
        }
    }

    protected static EventLoop loop() {
        return getRunningLoop();
    }
}
