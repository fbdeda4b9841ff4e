package io.asyncio.benchmark;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** An echo on blocking sockets, with a virtual thread for each client. */
final class BlockingEcho {
    private BlockingEcho() {}

    public static void main(String[] args) throws Exception {
        // By reflection, because the build compiles for JDK 17.
        Executor threads = (Executor)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (ServerSocketChannel server =
                ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0), 4096)) {
            System.out.println("Serving on 127.0.0.1:" + server.socket().getLocalPort());
            while (true) {
                SocketChannel client = server.accept();
                threads.execute(() -> echo(client));
            }
        }
    }

    private static void echo(SocketChannel client) {
        ByteBuffer buffer = ByteBuffer.allocate(16 * 1024);
        try (client) {
            client.setOption(StandardSocketOptions.TCP_NODELAY, true);
            while (client.read(buffer.clear()) > 0) {
                client.write(buffer.flip());
            }
        } catch (IOException reset) {
            // The load ends by leaving.
        }
    }
}
