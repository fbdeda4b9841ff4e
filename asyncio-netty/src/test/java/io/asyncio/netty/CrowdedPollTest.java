package io.asyncio.netty;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.Task;
import io.asyncio.contract.Recorder;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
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

/** A poll that wakes many tasks lets the first of them run before it reads on, where no program could tell. */
final class CrowdedPollTest {
    private static final int CLIENTS = 400;

    /** A loaded kernel may put off a delivery on loopback. */
    private static final int NEARLY_ALL = CLIENTS - 100;

    private enum Sending {
        OUTSIDE,
        TRANSPORT,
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
            if (sending == Sending.TRANSPORT) {
                Transport near = getRunningLoop()
                        .createConnection(Recorder::new, socket)
                        .await()
                        .transport();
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
    @EnumSource(names = {"TRANSPORT", "RAW"})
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
