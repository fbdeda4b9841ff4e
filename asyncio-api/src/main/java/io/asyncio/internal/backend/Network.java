package io.asyncio.internal.backend;

import io.asyncio.internal.scheduler.Operation;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** One loop's sockets. Every address that it is given is resolved. */
public interface Network {
    /** Gives one address or more, or fails with {@code UnknownHostException}. Never blocks the loop. */
    Operation<List<InetAddress>> resolve(String host);

    /** Cancelling it gives the attempt up, and a dropped result is closed. */
    Operation<Wire> connect(SocketAddress remote, @Nullable InetSocketAddress local, ConnectOptions options);

    /** The listener does not accept yet. */
    Listener listen(SocketAddress local, ServerOptions options, Listener.Owner owner) throws IOException;

    /** Fails with a {@code BindException} if {@code local} is at fault. */
    Operation<DatagramWire> openDatagram(
            InetSocketAddress local, @Nullable InetSocketAddress remote, DatagramOptions options);

    /** Whether this machine has the address at all. It lacks {@code ::1} where IPv6 is off. */
    default boolean has(InetAddress address) throws IOException {
        return true;
    }

    default boolean speaksTls() {
        return false;
    }

    /** Throws unless it can take over the JDK's sockets. */
    default void checkCanTakeOver(SelectableChannel socket) {
        throw new UnsupportedOperationException("Cannot take over " + socket + ": this loop has no real network");
    }

    /** As {@link #listen}, on a channel that is bound and has passed {@link #checkCanTakeOver}. */
    default Listener takeOver(ServerSocketChannel bound, ServerOptions options, Listener.Owner owner)
            throws IOException {
        throw new UnsupportedOperationException();
    }

    /** Checks that it can take over {@code socket}, and returns the step that does so, on the loop's thread. */
    default Callable<Wire> adoption(
            SocketChannel socket, Map<SocketOption<?>, Object> socketOptions, Duration stallTimeout) {
        throw new UnsupportedOperationException("Cannot take over " + socket + ": this loop has no real network");
    }
}
