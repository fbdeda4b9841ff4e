package io.asyncio.benchmark;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.EventLoop;
import io.asyncio.Runner;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.examples.echo.StreamEcho;
import io.asyncio.examples.echo.UdpEcho;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import io.asyncio.netty.ByteBufProtocol;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.NettyTls;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;

/** An echo through each of our interfaces. Arguments: INTERFACE IO [JDK|OPENSSL CERT KEY]. */
final class EchoServer {
    /** Room for the largest message. */
    private static final int CHUNK = 128 * 1024;

    private EchoServer() {}

    public static void main(String[] args) throws Exception {
        String style = args[0];
        IoBackend io = Listeners.backEnd(args[1]);
        if (style.equals("embedded")) {
            Listeners.serve(NettyHost.start(io, 1), channel -> List.of(new ProtocolHandler(new ArrayEcho())));
            return;
        }
        ServerOptions options = args.length > 2
                ? ServerOptions.DEFAULT.withTls(tls(SslProvider.valueOf(args[2]), args[3], args[4]))
                : ServerOptions.DEFAULT;
        try (Runner runner = new Runner(() -> NettyLoop.create(io))) {
            runner.run(() -> serve(style, options));
        }
    }

    static Tls tls(SslProvider provider, String cert, String key) throws IOException {
        return provider == SslProvider.JDK
                ? Tls.server(Path.of(cert), Path.of(key))
                : NettyTls.of(Listeners.sslContext(provider, cert, key));
    }

    private static void serve(String style, ServerOptions options) throws Exception {
        switch (style) {
            case "protocol" -> serveProtocol(ArrayEcho::new, options);
            case "buffered" -> serveProtocol(BufferedEcho::new, options);
            case "bytebuf" -> serveProtocol(ByteBufEcho::new, options);
            case "transfer" -> serveStreams(StreamReader::transferTo, options);
            case "read-into" -> serveStreams(EchoServer::readInto, options);
            case "read" -> serveStreams(EchoServer::read, options);
            case "lines" -> serveStreams(StreamEcho::lines, options);
            case "sockets" -> serveSockets();
            case "udp-protocol" -> {
                DatagramOptions local = DatagramOptions.local(Listeners.HOST, 0);
                var endpoint = await(getRunningLoop().createDatagramEndpoint(UdpEcho::new, local));
                Listeners.announce(endpoint.transport().localAddress().getPort());
                new AsyncEvent().await();
            }
            case "udp-stream" -> {
                DatagramStream socket = Streams.openDatagram(DatagramOptions.local(Listeners.HOST, 0));
                Listeners.announce(socket.localAddress().getPort());
                StreamEcho.datagrams(socket);
            }
            default -> throw new IllegalArgumentException("No such interface: " + style);
        }
    }

    private static void serveProtocol(ProtocolFactory<Protocol> protocols, ServerOptions options) throws Exception {
        Listeners.serve(await(getRunningLoop().createServer(protocols, Listeners.HOST, 0, options)));
    }

    private static void serveStreams(ClientHandler handler, ServerOptions options) throws IOException {
        Listeners.serve(Streams.startServer(handler, Listeners.HOST, 0, options));
    }

    private static void readInto(StreamReader reader, StreamWriter writer) throws IOException {
        byte[] buffer = new byte[CHUNK];
        for (int count; (count = reader.read(buffer, 0, buffer.length)) > 0; ) {
            writer.write(buffer, 0, count);
            writer.drain();
        }
    }

    private static void read(StreamReader reader, StreamWriter writer) throws IOException {
        for (byte[] data; (data = reader.read(CHUNK)) != null; ) {
            writer.write(data);
            writer.drain();
        }
    }

    private static void serveSockets() throws Exception {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(Listeners.HOST, 0), 4096).configureBlocking(false);
            Listeners.announce(listener.socket().getLocalPort());
            while (true) {
                SocketChannel client = await(getRunningLoop().sockAccept(listener));
                createTask(() -> echo(client));
            }
        }
    }

    private static void echo(SocketChannel client) throws Exception {
        EventLoop loop = getRunningLoop();
        try (client) {
            client.setOption(StandardSocketOptions.TCP_NODELAY, true);
            for (byte[] data; (data = await(loop.sockRecv(client, CHUNK))) != null; ) {
                await(loop.sockSendAll(client, data));
            }
        } catch (IOException reset) {
            // The load ends by leaving.
        }
    }

    /** While the client takes no replies, it takes no more from the client. */
    private abstract static class FlowControl implements Protocol {
        Transport transport;

        @Override
        public final void connectionMade(Transport transport) {
            this.transport = transport;
        }

        @Override
        public final void pauseWriting() {
            transport.pauseReading();
        }

        @Override
        public final void resumeWriting() {
            transport.resumeReading();
        }
    }

    private static final class ArrayEcho extends FlowControl {
        @Override
        public void dataReceived(byte[] data) {
            transport.write(data);
        }
    }

    private static final class BufferedEcho extends FlowControl implements BufferedProtocol {
        /** One serves all clients of the loop, since it is free again when {@code write} returns. */
        private static final ByteBuffer BUFFER = ByteBuffer.allocateDirect(CHUNK);

        @Override
        public ByteBuffer getBuffer(int sizeHint) {
            return BUFFER.clear();
        }

        @Override
        public void bufferUpdated(int count) {
            transport.write(BUFFER.flip());
        }
    }

    private static final class ByteBufEcho extends FlowControl implements ByteBufProtocol {
        @Override
        public void bufferReceived(ByteBuf data) {
            ByteBufProtocol.write(transport, data.retain());
        }
    }
}
