package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.EventLoop;
import io.asyncio.Task;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** An echo server with no transport, protocol or stream: only sockets and the loop. */
final class RawSocketEcho {
    private RawSocketEcho() {}

    static void run() throws Exception {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            Task<?> server = createTask(() -> serve(listener));
            System.out.println("echoed: " + ask(listener.getLocalAddress(), "hello"));
            System.out.println("echoed: " + ask(listener.getLocalAddress(), "again"));
            server.cancel();
        }
    }

    private static void serve(ServerSocketChannel listener) throws Exception {
        while (true) {
            SocketChannel client = await(getRunningLoop().sockAccept(listener));
            createTask(() -> echo(client));
        }
    }

    private static void echo(SocketChannel client) throws Exception {
        EventLoop loop = getRunningLoop();
        try (client) {
            for (byte[] data; (data = await(loop.sockRecv(client, 8192))) != null; ) {
                await(loop.sockSendAll(client, data));
            }
        } catch (IOException failure) {
            System.out.println("lost a client: " + failure);
        }
    }

    private static String ask(SocketAddress server, String message) throws Exception {
        EventLoop loop = getRunningLoop();
        try (SocketChannel channel = SocketChannel.open()) {
            channel.configureBlocking(false);
            await(loop.sockConnect(channel, server));
            await(loop.sockSendAll(channel, message.getBytes(UTF_8)));
            channel.shutdownOutput();
            ByteArrayOutputStream reply = new ByteArrayOutputStream();
            for (byte[] data; (data = await(loop.sockRecv(channel, 8192))) != null; ) {
                reply.write(data);
            }
            return reply.toString(UTF_8);
        }
    }
}
