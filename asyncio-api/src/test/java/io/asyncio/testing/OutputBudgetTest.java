package io.asyncio.testing;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Runner;
import io.asyncio.Task;
import io.asyncio.contract.Steps;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The process's limit on unsent output, in a JVM whose heap is small. */
class OutputBudgetTest {
    private static String outputOf(String scene) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Xmx64m"), Scenes.class, scene)) {
            assertEquals(0, child.awaitExit(), child.output());
            return child.output();
        }
    }

    @Test
    void clientsThatNeverReadAreHeldBackAndThenCutOff() throws Exception {
        String output = outputOf("echo");
        assertTrue(output.contains("The option stallTimeout"), output);
        assertFalse(output.contains("worst backlog"), output);
    }

    @Test
    void aWriterThatIgnoresItsPauseLosesItsOwnConnection() throws Exception {
        String output = outputOf("flood");
        assertTrue(output.contains("-Dio.asyncio.outputBudget"), output);
    }

    @Test
    void amongPeersThatHaveNotStalledOneThatHoldsLittleIsSpared() throws Exception {
        String output = outputOf("crowd");
        assertTrue(output.contains("-Dio.asyncio.outputBudget"), output);
    }

    /** It has no flow control of its own. */
    static final class Echo implements Protocol {
        private Transport transport;

        @Override
        public void connectionMade(Transport transport) {
            this.transport = transport;
        }

        @Override
        public void dataReceived(byte[] data) {
            transport.write(data);
        }
    }

    static final class Scenes {
        public static void main(String[] arguments) throws Exception {
            try (Runner runner = new Runner(VirtualLoop::new)) {
                runner.run(() -> {
                    await(getRunningLoop().createServer(Echo::new, "127.0.0.1", 7));
                    switch (arguments[0]) {
                        case "echo" -> neverRead();
                        case "flood" -> ignoreThePause();
                        default -> crowdOneThatHoldsLittle();
                    }
                    var polite = Streams.openConnection("127.0.0.1", 7);
                    polite.writer().write(new byte[] {42});
                    assertArrayEquals(new byte[] {42}, polite.reader().read(1));
                });
            }
        }

        private static void neverRead() throws Exception {
            List<Task<Void>> clients = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                StreamWriter writer = Streams.openConnection("127.0.0.1", 7).writer();
                clients.add(createTask(() -> {
                    assertThrows(IOException.class, () -> {
                        while (true) {
                            writer.write(new byte[64 * 1024]);
                            writer.drain();
                        }
                    });
                }));
            }
            sleep(Duration.ofSeconds(59));
            assertTrue(clients.stream().noneMatch(Task::isDone));
            await(gather(clients));
        }

        private static void crowdOneThatHoldsLittle() throws Exception {
            Streams.startServer((reader, writer) -> sleep(Duration.ofDays(1)), "127.0.0.1", 9);
            List<StreamWriter> writers = new ArrayList<>();
            byte[] piece = new byte[16 * 1024];
            for (int i = 0; i < 5; i++) {
                StreamWriter writer = Streams.openConnection("127.0.0.1", 9).writer();
                writers.add(writer);
            }
            long began = System.nanoTime();
            for (StreamWriter writer : writers) {
                long backlog = writers.indexOf(writer) == 0 ? 100_000 : 9_000_000;
                while (!writer.isClosing() && writer.transport().writeBufferSize() < backlog) {
                    writer.write(piece);
                }
                Steps.settle();
            }
            // The budget goes by the real clock, on which a second without progress is a stall.
            boolean mayHaveStalled = System.nanoTime() - began >= 1_000_000_000;
            assertTrue(mayHaveStalled || !writers.get(0).isClosing());
            writers.forEach(writer -> writer.transport().abort());
        }

        private static void ignoreThePause() throws Exception {
            StreamWriter writer = Streams.openConnection("127.0.0.1", 7).writer();
            byte[] megabyte = new byte[1 << 20];
            for (int i = 0; i < 200 && !writer.isClosing(); i++) {
                writer.write(megabyte);
            }
            assertThrows(IOException.class, writer::drain);
        }
    }
}
