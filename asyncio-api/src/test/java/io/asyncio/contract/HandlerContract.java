package io.asyncio.contract;

import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.exceptionsOf;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.support.Facility.LINUX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.ContextVar;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Needs;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The handlers of a stream server, and their connections. */
public interface HandlerContract extends Contract {
    private Server start(ClientHandler handler) throws Exception {
        return Streams.startServer(
                handler, List.of(fixture().freshAddress()), fixture().serverOptions(ServerOptions.DEFAULT));
    }

    private StreamPair open(Server server) throws IOException {
        return Streams.openConnection(addressOf(server), fixture().connectOptions(ConnectOptions.DEFAULT));
    }

    private String fetch(Server server) throws IOException {
        try (StreamPair peer = open(server)) {
            return text(peer.reader().readAll());
        }
    }

    @Test
    @Tag("S7")
    @Needs(LINUX)
    default void aHandlerThatThrowsIsReportedAndTheServerGoesOn() throws Exception {
        run(() -> {
            var reports = catchReports();
            Exception failure = new IOException("the user's own");
            Server server = start((reader, writer) -> {
                writer.write(bytes("earlier"));
                writer.keepOpen();
                throw failure;
            });
            for (int i = 0; i < 2; i++) {
                Recorder client = connect(server);
                assertEquals(fixture().resets(), client.awaitLoss() != null, client.toString());
                assertEquals("earlier", client.text());
            }
            assertEquals(List.of(failure, failure), exceptionsOf(reports));
        });
    }

    @Test
    @Tag("S7")
    default void aCancelledHandlerClosesItsConnectionQuietly() throws Exception {
        run(() -> assertEquals("", fetch(start((reader, writer) -> {
            currentTask().cancel();
            reader.read(1);
        }))));
    }

    @Test
    @Tag("S7")
    @Tag("S9")
    default void aResetReachesTheHandlerAndIsNoErrorToLog() throws Exception {
        assumeTrue(fixture().resets());
        run(() -> {
            var reports = catchReports();
            Future<Task<?>> handler = getRunningLoop().createFuture();
            Recorder client = connect(start((reader, writer) -> {
                handler.setResult(currentTask());
                reader.readLine();
            }));
            Task<?> task = handler.await();
            fixture().reset(client.transport);
            assertThrows(IOException.class, task::await);
            settle();
            assertEquals(List.of(), reports);
        });
    }

    @Test
    @Tag("S8")
    default void aHandlersReturnFlushesAndCloses() throws Exception {
        run(() -> {
            byte[] reply = pattern(fixture().floodSize());
            Future<StreamWriter> kept = getRunningLoop().createFuture();
            Recorder client = connect(start((reader, writer) -> {
                fixture().shrinkBuffers(writer.transport());
                writer.write(reply);
                kept.setResult(writer);
            }));
            assertNull(client.awaitLoss());
            assertArrayEquals(reply, client.bytes());

            var misuse =
                    assertThrows(IllegalStateException.class, () -> kept.await().write(bytes("late")));
            assertTrue(misuse.getMessage().contains("keepOpen"), misuse.getMessage());
        });
    }

    @Test
    @Tag("S8")
    default void keepOpenLetsTheConnectionOutliveItsHandler() throws Exception {
        run(() -> {
            Future<StreamWriter> kept = getRunningLoop().createFuture();
            Recorder client = connect(start((reader, writer) -> {
                writer.keepOpen();
                kept.setResult(writer);
            }));
            StreamWriter writer = kept.await();
            settle();
            writer.write(bytes("later"));
            writer.close();
            assertNull(client.awaitLoss());
            assertEquals("later", client.text());
        });
    }

    @Test
    @Tag("S9")
    default void closingAServerAndItsClientsDoesNotCancelAHandler() throws Exception {
        run(() -> {
            Future<Task<?>> handler = getRunningLoop().createFuture();
            Server server = start((reader, writer) -> {
                handler.setResult(currentTask());
                assertNull(reader.read(1));
            });
            connect(server);
            Task<?> task = handler.await();
            server.close();
            settle();
            assertFalse(task.isDone());
            server.closeClients();
            task.await();
        });
    }

    @Test
    @Tag("S10")
    default void eachHandlerGetsItsOwnCopyOfTheServersContext() throws Exception {
        ContextVar<String> who = new ContextVar<>("who");
        run(() -> {
            who.set("at the start");
            Server server = start((reader, writer) -> {
                writer.write(bytes(who.get()));
                who.set("a handler");
            });
            who.set("later");
            assertEquals("at the start", fetch(server));
            assertEquals("at the start", fetch(server));
        });
    }

    @Test
    @Tag("M12")
    default void aReaderGoesOnAfterItsWriterIsCollected() throws Exception {
        run(() -> {
            catchReports();
            Recorder accepted = new Recorder();
            StreamPair peer = open(serve(accepted));
            StreamReader reader = peer.reader();
            WeakReference<StreamWriter> writer = new WeakReference<>(peer.writer());
            peer = null;
            until(
                    () -> {
                        System.gc();
                        return writer.get() == null;
                    },
                    writer);
            sleep(Duration.ZERO);
            accepted.awaitEvent("made");
            accepted.write("alive\n");
            assertEquals("alive\n", text(reader.readLine()));
        });
    }
}
