package io.asyncio.testing;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.contract.Recorder;
import io.asyncio.contract.Steps;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.net.Protocol;
import io.asyncio.process.Subprocess;
import io.asyncio.process.SubprocessOptions;
import io.asyncio.process.Subprocesses;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The process's limit on what connections hold, in a JVM whose heap is small. */
final class MemoryBudgetTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "lines",
                "leftBehind",
                "namedLength",
                "stalledAndSteady",
                "manyUploads",
                "busyHandler",
                "idleClients",
                "unrefusable",
                "childInput"
            })
    @Tag("B1")
    @Tag("B2")
    void aSmallHeapSurvives(String scene) throws Exception {
        if (scene.equals("childInput")) {
            POSIX.assume();
        }
        try (ChildJvm child = ChildJvm.start(List.of("-Xmx64m"), Scenes.class, scene)) {
            int code = child.awaitExit();
            String output = child.output();
            assertEquals(0, code, scene + ": " + output.substring(Math.max(0, output.length() - 4000)));
            assertFalse(output.contains("OutOfMemoryError"));
        }
    }

    static final class Scenes {
        private static final String HOST = "127.0.0.1";

        public static void main(String[] arguments) throws Exception {
            // Small buffers, since this network's are on the heap too.
            try (Runner runner = new Runner(() -> new VirtualLoop(NetworkOptions.DEFAULT.withBufferSize(8192)))) {
                runner.run(() -> {
                    switch (arguments[0]) {
                        case "lines" -> lines();
                        case "leftBehind" -> leftBehind();
                        case "namedLength" -> namedLength();
                        case "stalledAndSteady" -> stalledAndSteady();
                        case "manyUploads" -> manyUploads();
                        case "busyHandler" -> busyHandler();
                        case "idleClients" -> idleClients();
                        case "unrefusable" -> unrefusable();
                        default -> childInput();
                    }
                });
            }
        }

        private static Recorder connect(Recorder client) throws Exception {
            await(getRunningLoop().createConnection(() -> client, HOST, 7));
            return client;
        }

        /** Twice the heap, in lines that each keep the limit. The oldest go first. */
        private static void lines() throws Exception {
            Streams.startServer((reader, writer) -> writer.write(reader.readLine()), HOST, 7);
            List<Recorder> clients = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                clients.add(connect(new Recorder()));
                clients.get(i).transport.write(new byte[60_000]);
                sleep(Duration.ofMillis(1));
            }
            sleep(Duration.ofSeconds(1));
            assertInstanceOf(IOException.class, clients.get(0).cause);
            Recorder last = clients.get(clients.size() - 1);
            last.write("\n");
            last.awaitSize(60_001);
        }

        /** The clients have gone, and their input waits for handlers that are busy. */
        private static void leftBehind() throws Exception {
            Streams.startServer((reader, writer) -> sleep(Duration.ofHours(1)), HOST, 7);
            for (int i = 0; i < 1000; i++) {
                Recorder client = connect(new Recorder());
                client.transport.write(new byte[100_000]);
                sleep(Duration.ofMillis(1));
                client.transport.reset();
            }
        }

        private static void namedLength() throws Exception {
            Future<IOException> refusal = getRunningLoop().createFuture();
            Streams.startServer(
                    (reader, writer) ->
                            refusal.setResult(assertThrows(IOException.class, () -> reader.readExactly(2_000_000_000))),
                    HOST,
                    7);
            try (StreamWriter writer = Streams.openConnection(HOST, 7).writer()) {
                assertThrows(IOException.class, () -> upload(writer, 200 << 20));
            }
            assertTrue(refusal.await().getMessage().contains("memory budget"));
        }

        private static void upload(StreamWriter writer, int size) throws IOException {
            byte[] piece = new byte[1 << 16];
            for (int sent = 0; sent < size; sent += piece.length) {
                writer.write(piece);
                writer.drain();
            }
        }

        /** The steady reader has the largest backlog of all, and was there first. */
        private static void stalledAndSteady() throws Exception {
            int size = 8 << 20;
            Streams.startServer(
                    (reader, writer) -> {
                        writer.write(new byte[reader.readExactly(1)[0] == 's' ? 70_000 : size]);
                        reader.readAll();
                    },
                    HOST,
                    7);
            try (StreamPair steady = Streams.openConnection(HOST, 7)) {
                steady.writer().write(new byte[] {'g'});
                int received = 0;
                List<Recorder> stalled = new ArrayList<>();
                for (int i = 0; i < 500; i++) {
                    stalled.add(connect(new Recorder().paused()));
                    stalled.get(i).write("s");
                    received += steady.reader().readExactly(4096).length;
                }
                while (received < size) {
                    received += steady.reader().read(1 << 16).length;
                }
                stalled.get(0).transport.resumeReading();
                assertInstanceOf(IOException.class, stalled.get(0).awaitLoss());
                stalled.forEach(client -> client.transport.abort());
            }
        }

        /** Over the budget, the reader that has the turn takes a part of its input, and goes to other work. */
        private static void busyHandler() throws Exception {
            int size = 500_000;
            Streams.startServer(
                    (reader, writer) -> {
                        try {
                            withTimeout(Duration.ofSeconds(1), () -> reader.readExactly(size));
                            writer.writeByte(1);
                        } catch (TimeoutException partial) {
                            reader.readExactly(1);
                            sleep(Duration.ofHours(1));
                        }
                    },
                    HOST,
                    7);
            for (int i = 0; i < 180; i++) {
                connect(new Recorder()).transport.write(new byte[100_000]);
            }
            sleep(Duration.ofSeconds(2));
            connect(new Recorder()).transport.write(new byte[size - 1]);
            sleep(Duration.ofSeconds(2));
            Recorder next = connect(new Recorder());
            next.transport.write(new byte[size]);
            sleep(Duration.ofSeconds(2));
            assertEquals(1, next.size(), "it had to wait for the busy one");
        }

        /** Together they are more than the heap, and all are moving. */
        private static void manyUploads() throws Exception {
            int size = 4 << 20;
            Streams.startServer(
                    (reader, writer) -> writer.write(new byte[] {(byte) (reader.readExactly(size).length >> 20)}),
                    HOST,
                    7);
            withTaskGroup(group -> {
                for (int i = 0; i < 20; i++) {
                    group.createTask(() -> {
                        try (StreamPair peer = Streams.openConnection(HOST, 7)) {
                            upload(peer.writer(), size);
                            assertArrayEquals(new byte[] {4}, peer.reader().readAll());
                        }
                    });
                }
            });
        }

        private static void idleClients() throws Exception {
            await(getRunningLoop().createServer(() -> new Protocol() {}, HOST, 7));
            Recorder first = connect(new Recorder());
            Recorder last = first;
            for (int i = 0; i < 9000; i++) {
                last = connect(new Recorder());
            }
            assertInstanceOf(IOException.class, last.awaitLoss());
            assertFalse(first.transport.isClosing());
        }

        /** Sockets that no server of ours admitted, such as a host's, linger in any number. */
        private static void unrefusable() throws Exception {
            Streams.startServer((reader, writer) -> writer.write(reader.readLine()), HOST, 7);
            Recorder client = connect(new Recorder());
            Steps.settle();
            MemoryBudget.keep(Runtime.getRuntime().maxMemory());
            client.transport.write(new byte[60_000]);
            Steps.settle();
            client.write("\n");
            client.awaitSize(60_001);
        }

        /** More than the hard limit. */
        private static void childInput() throws Exception {
            byte[] megabyte = new byte[1 << 20];
            try (Subprocess child = Subprocesses.createSubprocessShell("wc -c", SubprocessOptions.PIPES)) {
                for (int i = 0; i < 40; i++) {
                    child.stdin().write(megabyte);
                }
                assertEquals(
                        40 << 20,
                        Integer.parseInt(
                                Steps.text(child.communicate().stdout()).strip()));
            }
        }
    }
}
