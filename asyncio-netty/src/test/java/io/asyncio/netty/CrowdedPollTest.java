package io.asyncio.netty;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.Task;
import io.asyncio.TimerHandle;
import io.asyncio.contract.Recorder;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncQueue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A poll that wakes many tasks lets the first of them run before it reads on. */
final class CrowdedPollTest {
    private static final int CLIENTS = 400;

    /** A loaded kernel may put off a delivery on loopback. */
    private static final int NEARLY_ALL = CLIENTS - 100;

    enum Sending {
        OUTSIDE,
        TRANSPORT,
        ADOPTED,
        RAW
    }

    /** Handlers that each read a byte, and a count of those that ran in the same iteration as the first. */
    private static final class Crowd implements AutoCloseable {
        private final List<SocketChannel> sockets = new ArrayList<>();
        private final List<Action> sends = new ArrayList<>();
        private final AsyncQueue<StreamWriter> accepted = new AsyncQueue<>();
        private final List<StreamWriter> writers = new ArrayList<>();
        private final Future<Boolean> allHeard = getRunningLoop().createFuture();
        private final Server server = Streams.startServer(this::handle, "127.0.0.1", 0);
        private Action firstHandler = () -> getRunningLoop().callSoon(() -> this.heardAtOnce = this.heard);
        private int heard;
        private int heardAtOnce;

        Crowd(Sending sending) throws Exception {
            while (sockets.size() < CLIENTS) {
                SocketChannel socket = SocketChannel.open(server.addresses().get(0));
                sockets.add(socket);
                socket.configureBlocking(false);
                sends.add(sender(sending, socket));
                writers.add(accepted.get());
            }
        }

        private static Action sender(Sending sending, SocketChannel socket) throws Exception {
            if (sending == Sending.TRANSPORT || sending == Sending.ADOPTED) {
                var opening = sending == Sending.TRANSPORT
                        ? getRunningLoop().createConnection(Recorder::new, socket)
                        : getRunningLoop().connectAcceptedSocket(Recorder::new, socket);
                Transport near = opening.await().transport();
                return () -> near.write("x");
            }
            return sending == Sending.RAW
                    ? () -> getRunningLoop().sockSendAll(socket, new byte[1]).await()
                    : () -> socket.write(ByteBuffer.allocate(1));
        }

        private void handle(StreamReader reader, StreamWriter writer) throws Exception {
            accepted.putNowait(writer);
            if (reader.read(1) == null) {
                return;
            }
            if (++heard == 1) {
                firstHandler.run();
            } else if (heard == CLIENTS) {
                allHeard.setResult(true);
            }
            reader.readAll();
        }

        void sendAll() throws Exception {
            for (Action send : sends) {
                send.run();
            }
        }

        @Override
        public void close() throws IOException {
            server.close();
            for (SocketChannel socket : sockets) {
                if (!socket.isRegistered()) {
                    socket.close();
                }
            }
        }
    }

    /** Enough servers that a poll is sure to come to some of them late, whatever its order. */
    private static final class Doorways implements AutoCloseable {
        static final int COUNT = 30;

        private final List<Server> servers = new ArrayList<>();
        private final List<SocketChannel> sockets = new ArrayList<>();

        Doorways() throws Exception {
            while (servers.size() < COUNT) {
                servers.add(open(0).await());
            }
        }

        private static Future<Server> open(int port) {
            return getRunningLoop().createServer(Recorder::new, "127.0.0.1", port);
        }

        SocketChannel connect(Server server) throws IOException {
            sockets.add(SocketChannel.open(server.addresses().get(0)));
            return sockets.get(sockets.size() - 1);
        }

        void knock() throws IOException {
            for (Server server : servers) {
                connect(server);
            }
        }

        /** The task fails unless each port is free again. */
        Task<?> closeAndReopen() {
            List<Integer> ports = servers.stream().map(Server::port).toList();
            servers.forEach(Server::close);
            List<Future<Server>> reopened = ports.stream().map(Doorways::open).toList();
            return createTask(() -> {
                for (Future<Server> server : reopened) {
                    server.await().close();
                }
            });
        }

        @Override
        public void close() throws IOException {
            for (SocketChannel socket : sockets) {
                socket.close();
            }
        }
    }

    @Test
    void theFirstTasksRunWhileTheirInputIsInTheCache() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE)) {
                crowd.sendAll();
                crowd.allHeard.await();
                assertTrue(crowd.heardAtOnce > 0 && crowd.heardAtOnce < CLIENTS / 2, crowd.heardAtOnce + " at once");
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"TRANSPORT", "ADOPTED", "RAW"})
    void whatALoopSendsItselfInOneIterationWakesAllItsTasksInOne(Sending sending) throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(sending)) {
                crowd.sendAll();
                crowd.allHeard.await();
                sleep(ZERO);
                assertTrue(crowd.heardAtOnce > NEARLY_ALL, crowd.heardAtOnce + " at once");
            }
        });
    }

    @Test
    void aTaskThatIsAlwaysReadyGetsOneTurnForTheWholePoll() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE)) {
                Task<Integer> busy = createTask(() -> {
                    crowd.sendAll();
                    // Not before a poll that the loop left out has been made up for.
                    while (crowd.heard == 0) {
                        sleep(ZERO);
                    }
                    return crowd.heard;
                });
                assertTrue(busy.await() > NEARLY_ALL, busy.result() + " were heard between two turns");
            }
        });
    }

    @Test
    void aTimerThatIsDueStillComesBeforeTheTasks() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE)) {
                Future<Integer> heardAtTimer = getRunningLoop().createFuture();
                crowd.sendAll();
                getRunningLoop().callLater(ZERO, () -> heardAtTimer.setResult(crowd.heard));
                assertEquals(0, heardAtTimer.await());
            }
        });
    }

    @Test
    void aTimerThatFallsDueMeanwhileComesAfterWhatTheTasksScheduled() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE)) {
                Future<Boolean> fired = getRunningLoop().createFuture();
                crowd.sendAll();
                TimerHandle timer = getRunningLoop().callLater(ofMillis(200), () -> fired.setResult(true));
                Future<Boolean> overtaken = getRunningLoop().createFuture();
                crowd.firstHandler = () -> {
                    boolean inTime = getRunningLoop().time().compareTo(timer.when()) < 0;
                    getRunningLoop().callSoon(() -> overtaken.setResult(inTime && fired.isDone()));
                    while (getRunningLoop().time().compareTo(timer.when()) <= 0) {
                        Thread.onSpinWait();
                    }
                };
                assertFalse(overtaken.await());
            }
        });
    }

    @Test
    void aTaskMayCloseServersThatThePollHasStillToAcceptFrom() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE);
                    Doorways doorways = new Doorways()) {
                Future<Task<?>> reopening = getRunningLoop().createFuture();
                crowd.firstHandler = () -> reopening.setResult(doorways.closeAndReopen());
                crowd.sendAll();
                doorways.knock();
                reopening.await().await();
                crowd.allHeard.await();
            }
        });
    }

    @Test
    void soMayACallbackThatEndsTheFirstPartOfThePoll() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE);
                    Doorways doorways = new Doorways()) {
                Future<Task<?>> reopening = getRunningLoop().createFuture();
                AsyncQueue<Transport> accepted = new AsyncQueue<>();
                Transport[] paused = {null};
                ProtocolFactory<Protocol> resumers = () -> new Protocol() {
                    @Override
                    public void connectionMade(Transport transport) {
                        accepted.putNowait(transport);
                    }

                    @Override
                    public void dataReceived(byte[] data) {
                        paused[0].setWriteBufferLimits(new WriteBufferLimits(1 << 30, 1 << 30));
                    }

                    @Override
                    public void resumeWriting() {
                        if (paused[0].writeBufferLimits().low() == 1 << 30) {
                            reopening.setResult(doorways.closeAndReopen());
                        }
                    }
                };
                Server server =
                        getRunningLoop().createServer(resumers, "127.0.0.1", 0).await();
                doorways.connect(server);
                paused[0] = accepted.get();
                paused[0].write(new byte[16 << 20]);
                List<SocketChannel> clients = new ArrayList<>();
                while (clients.size() < Doorways.COUNT) {
                    clients.add(doorways.connect(server));
                    accepted.get();
                }
                for (SocketChannel client : clients) {
                    client.write(ByteBuffer.allocate(1));
                }
                crowd.sendAll();
                doorways.knock();
                reopening.await().await();
                crowd.allHeard.await();
                paused[0].abort();
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL", "IO_URING"})
    void soMayAProtocol(IoBackend io) throws Exception {
        assumeTrue(io.isAvailable());
        try (Runner runner = new Runner(() -> NettyLoop.create(io))) {
            runner.run(() -> {
                try (Doorways doorways = new Doorways()) {
                    Future<Task<?>> reopening = getRunningLoop().createFuture();
                    AsyncQueue<Boolean> events = new AsyncQueue<>();
                    ProtocolFactory<Protocol> closers = () -> new Protocol() {
                        @Override
                        public void connectionMade(Transport transport) {
                            events.putNowait(true);
                        }

                        @Override
                        public void dataReceived(byte[] data) {
                            if (!reopening.isDone()) {
                                reopening.setResult(doorways.closeAndReopen());
                            }
                            events.putNowait(true);
                        }
                    };
                    Server server = getRunningLoop()
                            .createServer(closers, "127.0.0.1", 0)
                            .await();
                    List<SocketChannel> clients = new ArrayList<>();
                    while (clients.size() < Doorways.COUNT) {
                        clients.add(doorways.connect(server));
                        events.get();
                    }
                    for (SocketChannel client : clients) {
                        client.write(ByteBuffer.allocate(1));
                    }
                    doorways.knock();
                    for (int i = 0; i < clients.size(); i++) {
                        events.get();
                    }
                    reopening.await().await();
                }
            });
        }
    }

    @Test
    void aTaskMayEndConnectionsThatThePollHasStillToRead() throws Exception {
        Asyncio.run(() -> {
            try (Crowd crowd = new Crowd(Sending.OUTSIDE)) {
                Future<Boolean> aborted = getRunningLoop().createFuture();
                crowd.firstHandler = () -> {
                    crowd.server.close();
                    crowd.writers.forEach(writer -> writer.transport().abort());
                    aborted.setResult(true);
                };
                crowd.sendAll();
                aborted.await();
                crowd.server.waitClosed();
                assertEquals(0, getRunningLoop().statistics().connections());
            }
        });
    }

    @Test
    void noTaskRunsAfterTheIterationThatStopsTheLoop() throws Exception {
        try (Runner runner = new Runner()) {
            Crowd crowd = runner.run(() -> new Crowd(Sending.OUTSIDE));
            try (crowd) {
                crowd.firstHandler = () -> getRunningLoop().stop();
                crowd.sendAll();
                runner.loop().runForever();
                assertTrue(crowd.heard > 0 && crowd.heard < CLIENTS / 2, crowd.heard + " ran");
                runner.run(crowd.allHeard);
            }
        }
    }
}
