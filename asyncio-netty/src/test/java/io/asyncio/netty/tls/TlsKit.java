package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.text;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLSocket;

/** What the TLS tests share. */
public final class TlsKit {
    static final Certified AUTHORITY = Certified.authority("Test authority");
    static final Certified LOCALHOST = AUTHORITY.issue("EC", "localhost", "127.0.0.1");

    /** A server with a certificate for localhost and 127.0.0.1. */
    public static final Tls SERVER = LOCALHOST.server();

    /** A client that trusts that server. */
    public static final Tls CLIENT = AUTHORITY.trustingClient();

    /** A server whose certificate is trusted, but for another name. */
    static final Tls IMPOSTOR = AUTHORITY.issue("EC", "other.test").server();

    private TlsKit() {}

    static void run(Action main) throws Exception {
        run(IoBackend.NIO, main);
    }

    static void run(IoBackend backend, Action main) throws Exception {
        assumeTrue(backend.isAvailable(), () -> backend.unavailabilityReason().orElseThrow());
        try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
            runner.run(main);
        }
    }

    static ServerOptions serverOf(Tls tls) {
        return tls == null ? ServerOptions.DEFAULT : ServerOptions.DEFAULT.withTls(tls);
    }

    static ConnectOptions clientOf(Tls tls) {
        return tls == null ? ConnectOptions.DEFAULT : ConnectOptions.DEFAULT.withTls(tls);
    }

    /** Here and below, null stands for plaintext. */
    static Server serve(Tls tls, ClientHandler handler) throws IOException {
        return Streams.startServer(handler, "127.0.0.1", 0, serverOf(tls));
    }

    static Server serve(Tls tls, Recorder protocol) throws Exception {
        return await(getRunningLoop().createServer(() -> protocol, "127.0.0.1", 0, serverOf(tls)));
    }

    /** A plain Netty server on the running loop, for one connection. Returns its port. */
    public static int host(ChannelHandler... handlers) throws Exception {
        var bound = new ServerBootstrap()
                .group(NettyLoop.running().netty())
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(handlers);
                    }
                })
                .bind("127.0.0.1", 0);
        await(bound);
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    static Server echoServer(Tls tls) throws IOException {
        return serve(tls, TlsKit::echo);
    }

    static void echo(StreamReader reader, StreamWriter writer) throws IOException {
        for (byte[] data; (data = reader.read(4096)) != null; ) {
            writer.write(data);
        }
    }

    static StreamPair open(Server server, Tls tls) throws IOException {
        return Streams.openConnection("localhost", server.port(), clientOf(tls));
    }

    static Recorder connect(Server server, Tls tls, Recorder client) throws Exception {
        await(getRunningLoop().createConnection(() -> client, "localhost", server.port(), clientOf(tls)));
        return client;
    }

    /** Sends a line, and returns the one that comes back. */
    static String ask(StreamPair peer, String line) throws IOException {
        peer.writer().write(bytes(line + "\n"));
        return text(peer.reader().readLine()).strip();
    }

    /** The JDK's own client over {@code socket}, for a thread. Closing it leaves the socket open. */
    public static SSLSocket blockingClient(Socket socket, String version) throws Exception {
        socket.setSoTimeout(20_000);
        SSLSocket tls = (SSLSocket)
                LOCALHOST.context().getSocketFactory().createSocket(socket, "localhost", socket.getPort(), false);
        tls.setEnabledProtocols(new String[] {version});
        tls.startHandshake();
        return tls;
    }

    static Channel channelOf(Transport transport) {
        return transport.unwrap(Channel.class);
    }

    static void assertMentions(Throwable failure, Object... parts) {
        for (Object part : parts) {
            assertTrue(failure.getMessage().contains(part.toString()), failure + " should mention " + part);
        }
    }
}
