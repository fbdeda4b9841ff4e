package io.asyncio.contract;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.exceptionsOf;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.until;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Task;
import io.asyncio.internal.backend.Addresses;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.support.Logs;
import java.io.IOException;
import java.net.BindException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Listening, and ending a server and its clients. */
public interface ServerContract extends Contract {
    private Server listenAt(SocketAddress... addresses) throws Exception {
        return await(getRunningLoop()
                .createServer(Recorder::new, List.of(addresses), fixture().serverOptions(ServerOptions.DEFAULT)));
    }

    @Test
    @Tag("S1")
    default void clientsWaitUntilAServerStartsServing() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = fixture().listen(() -> accepted, ServerOptions.DEFAULT.withStartServing(false));
            Task<Recorder> client = createTask(() -> connect(server));
            settle();
            assertFalse(server.isServing());
            accepted.assertEvents("");

            server.startServing();
            assertTrue(server.isServing());
            client.await().write("x");
            accepted.awaitText("x");
        });
    }

    @Test
    @Tag("S1")
    default void aRepeatedAddressIsBoundOnceAndATakenOneIsNamed() throws Exception {
        run(() -> {
            SocketAddress fresh = fixture().freshAddress();
            Server server = listenAt(fresh, fresh);
            assertEquals(1, server.addresses().size());
            String message = assertThrows(BindException.class, () -> listenAt(addressOf(server)))
                    .getMessage();
            assertTrue(message.contains(Addresses.show(addressOf(server))), message);
        });
    }

    @Test
    @Tag("S2")
    default void closeFreesTheAddressAndKeepsTheConnections() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = serve(accepted);
            SocketAddress address = addressOf(server);
            Recorder client = connect(server);
            accepted.awaitEvent("made");

            server.close();
            assertEquals(List.of(), server.addresses());
            assertFalse(server.isServing());
            assertEquals(List.of(address), listenAt(address).addresses());
            client.write("still here");
            accepted.awaitText("still here");
        });
    }

    @Test
    @Tag("S3")
    default void waitClosedNeedsTheCloseAndTheLastConnectionsEnd() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = serve(accepted);
            Task<Void> closed = createTask(server::waitClosed);
            settle();
            Recorder client = connect(server);
            accepted.awaitEvent("made");
            server.close();
            settle();
            assertFalse(closed.isDone());

            client.transport.close();
            closed.await();
            assertTrue(accepted.has("lost"));
        });
    }

    @Test
    @Tag("S4")
    default void closeClientsFlushesAndAbortClientsDoesNot() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = serve(accepted);
            Recorder client = connect(server);
            accepted.awaitEvent("made");
            flood(accepted, client);

            server.closeClients();
            assertTrue(server.isServing());
            assertTrue(accepted.transport.isClosing());
            server.close();
            Task<Void> closed = createTask(server::waitClosed);
            settle();
            assertFalse(closed.isDone());

            server.abortClients();
            closed.await();
            assertNull(accepted.awaitLoss());
        });
    }

    @Test
    @Tag("S5")
    default void cancellingServeForeverClosesTheClients() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = serve(accepted);
            Task<Void> serving = createTask(server::serveForever);
            Recorder client = connect(server);
            accepted.awaitEvent("made");
            accepted.write("goodbye");

            serving.cancel();
            waitAll(List.of(serving));
            assertTrue(serving.isCancelled());
            assertFalse(server.isServing());
            assertNull(client.awaitLoss());
            assertEquals("goodbye", client.text());
        });
    }

    @Test
    @Tag("S6")
    default void aCloseFromElsewhereEndsServeForever() throws Exception {
        run(() -> {
            Server server = serve(new Recorder());
            Task<Void> serving = createTask(server::serveForever);
            sleep(Duration.ZERO);
            assertThrows(IllegalStateException.class, server::serveForever);

            server.close();
            waitAll(List.of(serving));
            assertTrue(serving.isCancelled());
            assertThrows(IllegalStateException.class, server::serveForever);
            assertThrows(IllegalStateException.class, server::startServing);
        });
    }

    @Test
    @Tag("S11")
    default void theBacklogIsNoLimitOnConnections() throws Exception {
        run(() -> {
            List<Recorder> accepted = new ArrayList<>();
            Server server = fixture().listen(() -> add(accepted), ServerOptions.DEFAULT.withBacklog(1));
            for (int i = 1; i <= 20; i++) {
                connect(server);
                int count = i;
                until(() -> accepted.size() == count && accepted.get(count - 1).has("made"), accepted);
            }
            assertTrue(accepted.stream().noneMatch(each -> each.transport.isClosing()));
        });
    }

    @Test
    default void aClientBeyondMaxConnectionsIsTurnedAwayUntilOneLeaves(Logs logs) throws Exception {
        assumeTrue(fixture().connectsBeforeAccept());
        run(() -> {
            List<Recorder> accepted = new ArrayList<>();
            Server server = fixture().listen(() -> add(accepted), ServerOptions.DEFAULT.withMaxConnections(1));
            Recorder first = connect(server);
            until(() -> accepted.size() == 1, accepted);
            Throwable refusal;
            try {
                refusal = connect(server).awaitLoss();
            } catch (IOException resetDuringTheConnect) {
                refusal = resetDuringTheConnect;
            }
            assertEquals(fixture().resets(), refusal != null);
            assertEquals(1, logs.takeAll("maxConnections").size());

            first.transport.close();
            accepted.get(0).awaitLoss();
            connect(server);
            until(() -> accepted.size() == 2, accepted);
        });
    }

    @Test
    @Tag("S13")
    default void aFactorysExceptionIsReportedAndCostsOnlyThatClient() throws Exception {
        assumeTrue(fixture().connectsBeforeAccept());
        run(() -> {
            var reports = catchReports();
            Exception failure = new IllegalStateException("broken");
            Recorder second = new Recorder();
            Server server = fixture()
                    .listen(
                            () -> {
                                if (reports.isEmpty()) {
                                    throw failure;
                                }
                                return second;
                            },
                            ServerOptions.DEFAULT);
            connect(server).awaitLoss();
            assertEquals(List.of(failure), exceptionsOf(reports));
            connect(server).write("x");
            second.awaitText("x");
        });
    }

    @Test
    @Tag("S13")
    default void aClientThatWasNeverAcceptedIsDroppedByClose() throws Exception {
        assumeTrue(fixture().connectsBeforeAccept());
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = fixture().listen(() -> accepted, ServerOptions.DEFAULT.withStartServing(false));
            Recorder client = connect(server);
            server.close();
            client.awaitLoss();
            server.waitClosed();
            accepted.assertEvents("");
        });
    }

    @Test
    default void shutdownAbortsWhoeverOutstaysTheGrace() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = serve(accepted);
            Recorder client = connect(server);
            accepted.awaitEvent("made");
            server.shutdown(Duration.ofMillis(5));
            accepted.assertEvents("made lost");
            client.awaitLoss();
        });
    }

    @Test
    @Tag("X2")
    default void aClosingConnectionWhosePeerTakesNothingIsCutOff(Logs logs) throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            var options = ServerOptions.DEFAULT.withStallTimeout(Duration.ofMillis(20));
            Recorder client = connect(fixture().listen(() -> accepted, options));
            accepted.awaitEvent("made");
            flood(accepted, client);
            sleep(Duration.ofMillis(50));
            assertFalse(accepted.has("lost"), "an open connection may wait for its peer for ever");

            accepted.transport.close();
            String message =
                    assertInstanceOf(IOException.class, accepted.awaitLoss()).getMessage();
            assertTrue(message.contains("stallTimeout"), message);
            assertEquals(1, logs.takeAll(message).size());

            client.transport.resumeReading();
            assertEquals(fixture().resets(), client.awaitLoss() != null, "a cut stream does not end in good order");
        });
    }

    private static Recorder add(List<Recorder> accepted) {
        accepted.add(new Recorder());
        return accepted.get(accepted.size() - 1);
    }
}
