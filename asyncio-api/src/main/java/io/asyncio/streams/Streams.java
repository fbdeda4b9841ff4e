package io.asyncio.streams;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.flow.StreamFailures;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Connection;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * Opens streams on the running loop.
 *
 * <pre>{@code
 * try (StreamPair peer = Streams.openConnection("127.0.0.1", 8888)) {
 *     peer.writer().write("hello\n");
 *     String line = withTimeout(ofSeconds(5), peer.reader()::readUtf8Line);
 * }
 * }</pre>
 */
public final class Streams {
    private Streams() {}

    /** Suspends until connected, trying each of the host's addresses. A cancellation leaves nothing open. */
    public static StreamPair openConnection(String host, int port) throws IOException {
        return openConnection(host, port, ConnectOptions.DEFAULT);
    }

    /** Suspends as {@link #openConnection(String, int)} does, with options. */
    public static StreamPair openConnection(String host, int port, ConnectOptions options) throws IOException {
        return openConnection(InetSocketAddress.createUnresolved(host, port), options);
    }

    /** Suspends as {@link #openConnection(String, int)} does, for any kind of address. */
    public static StreamPair openConnection(SocketAddress address, ConnectOptions options) throws IOException {
        return pairOf(loopOfTask("openConnection").createConnection(protocols(options), address, options));
    }

    /**
     * Suspends as {@link #openConnection(String, int)} does, over a socket that is connected already, and that the loop
     * now owns. See {@link EventLoop#createConnection(ProtocolFactory, SocketChannel, ConnectOptions)}.
     */
    public static StreamPair openConnection(SocketChannel socket, ConnectOptions options) throws IOException {
        return pairOf(loopOfTask("openConnection").createConnection(protocols(options), socket, options));
    }

    /** Suspends as {@link #openConnection(String, int)} does, for a Unix socket. */
    public static StreamPair openUnixConnection(Path path) throws IOException {
        return openUnixConnection(path, ConnectOptions.DEFAULT);
    }

    /** Suspends as {@link #openUnixConnection(Path)} does, with options. */
    public static StreamPair openUnixConnection(Path path, ConnectOptions options) throws IOException {
        return openConnection(UnixDomainSocketAddress.of(path), options);
    }

    private static ProtocolFactory<StreamReaderProtocol> protocols(ConnectOptions options) {
        return () -> new StreamReaderProtocol(new StreamReader(options.streamLimit()));
    }

    private static StreamPair pairOf(Future<Connection<StreamReaderProtocol>> connecting) throws IOException {
        Connection<StreamReaderProtocol> connection = StreamFailures.await(connecting);
        StreamReaderProtocol protocol = connection.protocol();
        return new StreamPair(protocol.reader(), new StreamWriter(connection.transport(), protocol));
    }

    /**
     * Suspends until it listens. Each client gets {@code handler} in a task of its own, in a copy of the present
     * context. A cancellation leaves nothing open.
     */
    public static Server startServer(ClientHandler handler, String host, int port) throws IOException {
        return startServer(handler, host, port, ServerOptions.DEFAULT);
    }

    /** Suspends as {@link #startServer(ClientHandler, String, int)} does, with options. */
    public static Server startServer(ClientHandler handler, String host, int port, ServerOptions options)
            throws IOException {
        return startServer(handler, List.of(InetSocketAddress.createUnresolved(host, port)), options);
    }

    /** Suspends as {@link #startServer(ClientHandler, String, int)} does, for several addresses of any kind. */
    public static Server startServer(
            ClientHandler handler, List<? extends SocketAddress> addresses, ServerOptions options) throws IOException {
        return StreamFailures.await(
                loopOfTask("startServer").createServer(protocolsOf(handler, options), addresses, options));
    }

    /**
     * Suspends as {@link #startServer(ClientHandler, String, int)} does, for a channel that is bound already. The server
     * then owns it. It needs a loop on NIO.
     */
    public static Server startServer(ClientHandler handler, ServerSocketChannel listener, ServerOptions options)
            throws IOException {
        return StreamFailures.await(
                loopOfTask("startServer").createServer(protocolsOf(handler, options), listener, options));
    }

    private static ProtocolFactory<StreamReaderProtocol> protocolsOf(ClientHandler handler, ServerOptions options) {
        requireNonNull(handler, "handler");
        return () -> new StreamReaderProtocol(new StreamReader(options.streamLimit()), handler);
    }

    /**
     * Suspends as {@link #startServer(ClientHandler, String, int)} does, for a Unix socket. See
     * {@link EventLoop#createUnixServer(ProtocolFactory, Path)} for what becomes of the file.
     */
    public static Server startUnixServer(ClientHandler handler, Path path) throws IOException {
        return startUnixServer(handler, path, ServerOptions.DEFAULT);
    }

    /** Suspends as {@link #startUnixServer(ClientHandler, Path)} does, with options. */
    public static Server startUnixServer(ClientHandler handler, Path path, ServerOptions options) throws IOException {
        return startServer(handler, List.of(UnixDomainSocketAddress.of(path)), options);
    }

    /** Suspends until a UDP endpoint is open. A cancellation leaves nothing open. */
    public static DatagramStream openDatagram(DatagramOptions options) throws IOException {
        DatagramStream stream = new DatagramStream();
        StreamFailures.await(loopOfTask("openDatagram").createDatagramEndpoint(() -> stream.protocol, options));
        return stream;
    }

    private static EventLoop loopOfTask(String method) {
        TaskThread.require("Streams." + method);
        return Asyncio.getRunningLoop();
    }
}
