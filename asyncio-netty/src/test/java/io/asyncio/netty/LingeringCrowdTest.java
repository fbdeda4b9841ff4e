package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.asyncio.Asyncio;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.asyncio.support.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sockets that linger after a close take as much of the heap as idle clients, and count as they do. */
final class LingeringCrowdTest {
    @Test
    void aServerRefusesClientsUntilThoseThatLingerHaveGone() throws Exception {
        assumeTrue(
                !(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix)
                        || unix.getMaxFileDescriptorCount() > 2 * Scene.MOST + 500,
                "too few file descriptors");
        try (ChildJvm child = ChildJvm.start(List.of("-Xmx28m"), Scene.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertTrue(child.output().contains("refuses new clients"), child.output());
            assertFalse(child.output().contains("OutOfMemoryError"), child.output());
        }
    }

    static final class Scene {
        /** More than the heap has room for. */
        private static final int MOST = 4500;

        private static final class Farewell implements Protocol {
            @Override
            public void connectionMade(Transport transport) {
                transport.write(new byte[] {1});
                transport.close();
            }
        }

        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                Server server = getRunningLoop()
                        .createServer(Farewell::new, "127.0.0.1", 0)
                        .await();
                toThread(() -> crowd(server.port()));
            });
        }

        private static void crowd(int port) throws IOException {
            List<Socket> served = new ArrayList<>();
            while (visit(port, served)) {
                assertTrue(served.size() < MOST, "nobody was refused");
                if (served.size() % 500 == 0) {
                    // On a slow machine, silence would end the first ones' lingering.
                    for (Socket socket : served) {
                        socket.getOutputStream().write(1);
                    }
                }
            }
            closeAll(served);
            await().until(() -> visit(port, served));
            closeAll(served);
        }

        /** Returns whether it was served. If so, its socket stays open among the {@code served}. */
        private static boolean visit(int port, List<Socket> served) throws IOException {
            Socket socket = new Socket();
            try {
                socket.connect(new InetSocketAddress("127.0.0.1", port));
                if (socket.getInputStream().read() == 1) {
                    return served.add(socket);
                }
            } catch (SocketException refused) {
                // A refusal is a reset.
            }
            socket.close();
            return false;
        }

        private static void closeAll(List<Socket> sockets) throws IOException {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }
}
