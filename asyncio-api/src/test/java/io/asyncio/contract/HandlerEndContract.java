package io.asyncio.contract;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.TaskOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.IncompleteReadException;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the end of a handler, or of its server, makes of its connection. */
public interface HandlerEndContract extends Contract {
    /** The ways in which a handler that writes a reply can be over. */
    enum Fate {
        RETURNS,
        THROWS,
        CLOSES_AND_THROWS,
        CANCELLED,
        GRACE_RUNS_OUT,
        SERVER_STOPPED
    }

    private Server serveWith(ClientHandler handler) throws Exception {
        return Streams.startServer(
                handler, List.of(fixture().freshAddress()), fixture().serverOptions(ServerOptions.DEFAULT));
    }

    @Test
    @Tag("E3")
    @Tag("E4")
    default void aClientThatSawACleanEndGotTheWholeReplyWhateverBecameOfTheHandler() throws Exception {
        run(() -> {
            catchReports();
            Steps.forSeeds(2 * fixture().scripts(), Fate.values(), this::meetFateAtARandomMoment);
        });
    }

    private void meetFateAtARandomMoment(Fate fate, SplittableRandom random) throws Exception {
        int pieces = 1 + random.nextInt(6);
        int piece = 1 + random.nextInt(random.nextBoolean() ? 100 : fixture().floodSize() / 4);
        int fatefulPiece = random.nextInt(pieces);
        byte[] reply = pattern(pieces * piece);
        Future<Task<?>> moment = getRunningLoop().createFuture();
        try (Server server = serveWith((reader, writer) -> {
            reader.readExactly(1);
            fixture().shrinkBuffers(writer.transport());
            for (int i = 0; i < pieces; i++) {
                if (i == fatefulPiece) {
                    moment.setResult(currentTask());
                    if (fate == Fate.CLOSES_AND_THROWS) {
                        writer.close();
                    }
                    if (fate == Fate.THROWS || fate == Fate.CLOSES_AND_THROWS) {
                        throw new IllegalStateException("broken");
                    }
                }
                writer.write(reply, i * piece, piece);
                writer.drain();
                sleep(Duration.ofMillis(random.nextInt(2)));
            }
        })) {
            Task<Void> serving = createTask(server::serveForever);
            Recorder client = connect(server);
            client.write("?");
            Task<?> handler = moment.await();
            switch (fate) {
                case CANCELLED -> handler.cancel();
                case GRACE_RUNS_OUT -> server.shutdown(Duration.ofMillis(random.nextInt(2)));
                case SERVER_STOPPED -> serving.cancel();
                default -> {}
            }
            boolean cleanEnd = client.awaitLoss() == null;
            assertTrue(cleanEnd || fate != Fate.RETURNS, client.toString());
            if (cleanEnd && (fixture().resets() || fate == Fate.RETURNS)) {
                assertArrayEquals(reply, client.bytes());
            }
            serving.cancel();
            waitAll(List.of(serving, handler));
        }
    }

    @Test
    @Tag("E3")
    default void aHandlerThatIsCancelledWhileItWaitsForInputFlushesAndEnds() throws Exception {
        run(() -> {
            byte[] reply = pattern(fixture().floodSize());
            Future<Task<?>> handler = getRunningLoop().createFuture();
            Server server = serveWith((reader, writer) -> {
                fixture().shrinkBuffers(writer.transport());
                writer.write(reply);
                handler.setResult(currentTask());
                reader.readLine();
            });
            Recorder client = connect(server, new Recorder().paused());
            handler.await().cancel();
            settle();
            client.transport.resumeReading();
            assertNull(client.awaitLoss());
            assertArrayEquals(reply, client.bytes());
        });
    }

    @Test
    @Tag("E4")
    default void aServerThatGoesAwayDoesNotHandAHandlerHalfAnUploadAsWhole() throws Exception {
        run(() -> {
            for (boolean byShutdown : new boolean[] {true, false}) {
                Future<Task<?>> handler = getRunningLoop().createFuture();
                Server server = serveWith((reader, writer) -> {
                    reader.readExactly(1);
                    handler.setResult(currentTask());
                    reader.readAll();
                });
                Task<Void> serving = createTask(server::serveForever);
                Recorder client = connect(server);
                client.write("half");
                Task<?> task = handler.await();
                settle();
                if (byShutdown) {
                    server.shutdown(Duration.ZERO);
                } else {
                    serving.cancel();
                }
                assertThrows(IOException.class, task::await);
                assertNull(client.awaitLoss(), "nothing of its own was dropped");
            }
        });
    }

    @Test
    @Tag("E5")
    default void aPeerThatLeavesBetweenTwoFramesGetsItsRepliesAndIsNotLogged() throws Exception {
        assumeTrue(fixture().halfCloses());
        run(() -> {
            var reports = catchReports();
            Server server = serveWith((reader, writer) -> {
                while (true) {
                    writer.write(reader.readExactly(2));
                }
            });
            Recorder client = connect(server);
            client.write("abcd");
            client.transport.writeEof();
            assertNull(client.awaitLoss());
            assertEquals("abcd", client.text());
            assertEquals(List.of(), reports);

            Recorder hasty = connect(server);
            hasty.write("abc");
            hasty.transport.writeEof();
            hasty.awaitLoss();
            assertInstanceOf(IncompleteReadException.class, reports.get(0).exception());
        });
    }

    @Test
    @Tag("S6")
    default void aShutdownFromAnotherTaskLetsServeForeverReturn() throws Exception {
        run(() -> {
            Server server = serveWith((reader, writer) -> {});
            Task<Void> shutdown = createTask(() -> server.shutdown(Duration.ofSeconds(1)));
            Task<Void> serving = createTask(server::serveForever, TaskOptions.DEFAULT.withEagerStart(true));
            waitAll(List.of(serving, shutdown));
            assertFalse(serving.isCancelled());
            assertNull(serving.exception());
        });
    }

    @Test
    @Tag("S3")
    default void waitClosedEndsTwoPassesAfterTheLastClientIsClosed() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            Server server = serve(accepted);
            connect(server);
            accepted.awaitEvent("made");
            Task<Void> closed = createTask(server::waitClosed);
            settle();
            server.close();
            server.closeClients();
            int passes = 0;
            for (; !closed.isDone(); passes++) {
                sleep(Duration.ZERO);
            }
            assertEquals(2, passes);
        });
    }
}
