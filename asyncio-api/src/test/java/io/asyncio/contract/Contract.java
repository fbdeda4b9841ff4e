package io.asyncio.contract;

import io.asyncio.Action;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Transport;
import java.net.SocketAddress;
import java.util.List;

/** What the topics share. */
public interface Contract {
    Fixture fixture();

    /** A test of two connected ends. */
    interface PairTest {
        void run(Recorder near, Recorder far) throws Exception;
    }

    default void run(Action main) throws Exception {
        fixture().run(main);
    }

    default void withPair(PairTest test) throws Exception {
        withPair(new Recorder(), new Recorder(), test);
    }

    /** Runs {@code test}, ends both connections, and checks that the callbacks of each kept to the grammar. */
    default void withPair(Recorder near, Recorder far, PairTest test) throws Exception {
        run(() -> playPair(near, far, test));
    }

    /** As {@link #withPair}, on the running loop. */
    default void playPair(Recorder near, Recorder far, PairTest test) throws Exception {
        fixture().pair(near, far);
        List<Transport> both = List.of(near.transport, far.transport);
        try {
            both.forEach(fixture()::shrinkBuffers);
            test.run(near, far);
        } finally {
            both.forEach(Transport::abort);
        }
        Steps.until(() -> both.stream().allMatch(transport -> transport.protocol() == null), both);
        near.assertGrammar();
        far.assertGrammar();
    }

    /** Pauses {@code reader}, and writes so much that {@code writer} stays above its high mark. Returns the bytes. */
    default byte[] flood(Recorder writer, Recorder reader) {
        reader.transport.pauseReading();
        fixture().shrinkBuffers(writer.transport);
        byte[] bytes = Steps.pattern(fixture().floodSize());
        writer.transport.write(bytes);
        Steps.onceStill(writer.transport::writeBufferSize);
        return bytes;
    }

    /** A server for one client, which gets {@code protocol}. */
    default Server serve(Protocol protocol) throws Exception {
        return fixture().listen(() -> protocol, ServerOptions.DEFAULT);
    }

    default Recorder connect(Server server) throws Exception {
        return connect(server, new Recorder());
    }

    default Recorder connect(Server server, Recorder client) throws Exception {
        fixture().connect(() -> client, addressOf(server)).await();
        return client;
    }

    default SocketAddress addressOf(Server server) {
        return server.addresses().get(0);
    }
}
