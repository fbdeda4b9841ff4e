package io.asyncio.examples.echo;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.withTaskGroup;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;

/** Two echo servers and four clients, all at once on one loop. */
public final class Demo {
    private static final String HOST = "127.0.0.1";

    private interface Client {
        byte[] exchange(byte[] message) throws Exception;
    }

    private Demo() {}

    public static void run() throws Exception {
        Asyncio.run(() -> {
            Server tcp = await(getRunningLoop().createServer(Echo::new, HOST, 0));
            var udp = await(getRunningLoop().createDatagramEndpoint(UdpEcho::new, DatagramOptions.local(HOST, 0)));
            int udpPort = udp.transport().localAddress().getPort();
            System.out.println(
                    "Serving on " + HOST + ":" + tcp.port() + " (TCP) and " + HOST + ":" + udpPort + " (UDP)");

            ConnectOptions plain = ConnectOptions.DEFAULT;
            withTaskGroup(clients -> {
                clients.createTask(
                        () -> show("TCP protocol", m -> ProtocolClient.exchange(HOST, tcp.port(), plain, m)));
                clients.createTask(() -> show("TCP stream", m -> StreamClient.overTcp(HOST, tcp.port(), plain, m)));
                clients.createTask(() -> show("UDP protocol", m -> UdpProtocolClient.exchange(HOST, udpPort, m)));
                clients.createTask(() -> show("UDP stream", m -> StreamClient.overUdp(HOST, udpPort, m)));
            });
        });
        System.out.println("Stopped");
    }

    private static void show(String name, Client client) throws Exception {
        String message = "Hello from a " + name;
        System.out.printf("%-12s sent      %s%n", name, message);
        String reply = new String(client.exchange(message.getBytes(UTF_8)), UTF_8);
        System.out.printf("%-12s received  %s%n", name, reply);
    }
}
