package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.sync.AsyncQueue;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A loop that always has work leaves polls out. */
final class BusyLoopTest {
    private static int passesUntil(Recorder receiver, int size) {
        int passes = 0;
        for (; receiver.size() < size; passes++) {
            sleep(ZERO);
        }
        return passes;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatItSendsItselfArrivesInTheNextPassHoweverLongItWasBusy(boolean raw) throws Exception {
        Asyncio.run(() -> {
            Recorder near = new Recorder();
            Recorder far = new Recorder();
            try (Server server = getRunningLoop()
                            .createServer(() -> far, "127.0.0.1", 0)
                            .await();
                    SocketChannel socket = SocketChannel.open(server.addresses().get(0))) {
                socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
                if (!raw) {
                    getRunningLoop().createConnection(() -> near, socket).await();
                }
                Action send = raw
                        ? () -> getRunningLoop()
                                .sockSendAll(socket, new byte[1])
                                .await()
                        : () -> near.write("x");
                send.run();
                far.awaitSize(1);
                int late = 0;
                for (int round = 0; round < 2000; round++) {
                    for (int pass = 0; pass < round % 50; pass++) {
                        sleep(ZERO);
                    }
                    send.run();
                    late += passesUntil(far, round + 2) > 1 ? 1 : 0;
                }
                // A loaded kernel may put off a delivery on loopback.
                assertTrue(late < 100, late + " of 2000 came late");
            }
        });
    }

    @Test
    void aTimerDoesNotOvertakeInputThatCameBeforeItWasDue() throws Exception {
        Asyncio.run(() -> {
            Recorder far = new Recorder();
            try (Server server = getRunningLoop()
                            .createServer(() -> far, "127.0.0.1", 0)
                            .await();
                    Socket client = new Socket("127.0.0.1", server.port())) {
                client.setTcpNoDelay(true);
                far.awaitEvent("made");
                int overtaken = 0;
                for (int round = 0; round < 2000; round++) {
                    for (int pass = 0; pass < round % 50; pass++) {
                        sleep(ZERO);
                    }
                    client.getOutputStream().write('x');
                    Future<Integer> sizeAtTimer = getRunningLoop().createFuture();
                    getRunningLoop().callLater(ZERO, () -> sizeAtTimer.setResult(far.size()));
                    passesUntil(far, round + 1);
                    overtaken += sizeAtTimer.await() <= round ? 1 : 0;
                }
                // A loaded kernel may put off a delivery on loopback.
                assertTrue(overtaken < 100, overtaken + " of 2000 were overtaken");
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL"})
    void aTimerDoesNotOvertakeTheInputOfMoreClientsThanOnePollHolds(IoBackend io) throws Exception {
        assumeTrue(io.isAvailable());
        int crowd = 1300;
        List<Socket> clients = new ArrayList<>();
        try (Runner runner = new Runner(() -> NettyLoop.create(io))) {
            runner.run(() -> {
                AsyncQueue<Recorder> accepted = new AsyncQueue<>();
                List<Recorder> ends = new ArrayList<>();
                ProtocolFactory<Recorder> recorders = () -> {
                    Recorder end = new Recorder();
                    accepted.putNowait(end);
                    return end;
                };
                try (Server server =
                        getRunningLoop().createServer(recorders, "127.0.0.1", 0).await()) {
                    while (ends.size() < crowd) {
                        clients.add(new Socket("127.0.0.1", server.port()));
                        ends.add(accepted.get());
                    }
                    sleep(ZERO);
                    for (Socket client : clients) {
                        client.getOutputStream().write('x');
                    }
                    Future<Integer> heardAtTimer = getRunningLoop().createFuture();
                    getRunningLoop()
                            .callLater(
                                    ZERO,
                                    () -> heardAtTimer.setResult(ends.stream()
                                            .mapToInt(Recorder::size)
                                            .sum()));
                    // A loaded kernel may put off a delivery on loopback.
                    assertTrue(heardAtTimer.await() > crowd - 100, heardAtTimer.result() + " clients were heard");
                }
            });
        } finally {
            for (Socket client : clients) {
                client.close();
            }
        }
    }

    @Test
    void itStillHearsFromOutside() throws Exception {
        Asyncio.run(() -> {
            Recorder far = new Recorder();
            try (Server server = getRunningLoop()
                            .createServer(() -> far, "127.0.0.1", 0)
                            .await();
                    Socket client = new Socket("127.0.0.1", server.port())) {
                client.getOutputStream().write('x');
                passesUntil(far, 1);
                assertEquals("x", far.text());
            }
        });
    }
}
