package io.asyncio.contract;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Action;
import io.asyncio.Future;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Connection;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Transport;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;

/** What the contracts need of an implementation. The defaults suit plain TCP. All but {@link #run} run in its task. */
public interface Fixture {
    /** Runs {@code main} as a task on a new loop, and ends that loop. */
    void run(Action main) throws Exception;

    /** An address that a server can take. */
    default SocketAddress freshAddress() throws Exception {
        return InetSocketAddress.createUnresolved("127.0.0.1", 0);
    }

    /** Adds what every server of this kind needs. */
    default ServerOptions serverOptions(ServerOptions options) {
        return options;
    }

    /** Adds what every client of this kind needs. */
    default ConnectOptions connectOptions(ConnectOptions options) {
        return options;
    }

    default Server listen(ProtocolFactory<? extends Protocol> factory, ServerOptions options) throws Exception {
        return await(getRunningLoop().createServer(factory, List.of(freshAddress()), serverOptions(options)));
    }

    default <P extends Protocol> Future<Connection<P>> connect(ProtocolFactory<P> factory, SocketAddress address) {
        return getRunningLoop().createConnection(factory, address, connectOptions(ConnectOptions.DEFAULT));
    }

    /** Connects the two, and returns once both have had {@code connectionMade}. {@code near} is the end under test. */
    default void pair(Recorder near, Recorder far) throws Exception {
        try (Server server = listen(() -> near, ServerOptions.DEFAULT)) {
            await(connect(() -> far, server.addresses().get(0)));
            near.awaitEvent("made");
        }
    }

    /** Ends {@code transport}, once what it has written has left, so that its peer gets a reset. */
    default void reset(Transport transport) throws Exception {
        Steps.until(() -> transport.writeBufferSize() == 0, transport);
        transport.reset();
    }

    /** Makes the buffers below {@code transport} small enough for {@link #floodSize}. */
    default void shrinkBuffers(Transport transport) {}

    /** How many bytes leave more than the high mark unsent, if the peer does not read. */
    default int floodSize() {
        return 2 << 20;
    }

    /** Whether {@code writeEof} works, and a connection can go on after {@code eofReceived}. */
    default boolean halfCloses() {
        return true;
    }

    /** Whether the peer can tell a reset from an orderly end. */
    default boolean resets() {
        return true;
    }

    /** Whether the peer of an aborted transport sees an orderly end. */
    default boolean abortLooksOrderly() {
        return true;
    }

    /** Whether a client is connected before the server has accepted it, and has no handshake to wait for. */
    default boolean connectsBeforeAccept() {
        return true;
    }

    /** Whether the kernel's answer to a send is known before the loop polls. */
    default boolean sendsAtOnce() {
        return true;
    }

    /** How many scripts the property tests play. For a longer search, raise {@code -Dcontract.scripts}. */
    default int scripts() {
        return Integer.getInteger("contract.scripts", 12);
    }
}
