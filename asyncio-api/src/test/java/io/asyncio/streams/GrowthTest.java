package io.asyncio.streams;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.text;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Awaitable;
import io.asyncio.Task;
import io.asyncio.contract.Recorder;
import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work grows in proportion to the input. Copying is measured as allocation, which does not depend on the machine. */
class GrowthTest {
    private static final int MILLION = 1_000_000;

    private static long allocatedBy(Runnable work) throws Exception {
        var beans = ManagementFactory.getPlatformMBeanServer();
        var threads = new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME);
        long before = (Long) beans.getAttribute(threads, "CurrentThreadAllocatedBytes");
        assertTrue(before > 0);
        work.run();
        return (Long) beans.getAttribute(threads, "CurrentThreadAllocatedBytes") - before;
    }

    @Test
    void aLineFedAByteAtATimeIsCopiedOnlyAFewTimes() throws Exception {
        StreamReader reader = new StreamReader(MILLION);
        byte[] one = {'x'};
        long allocated = allocatedBy(() -> {
            for (int i = 0; i < MILLION; i++) {
                reader.feedData(one);
            }
        });
        // A copy of the line for each byte would be half a million times its length.
        assertTrue(allocated < 400L * MILLION, allocated + " bytes were allocated");
        reader.feedData(bytes("\n"));
        Virtual.run(() -> assertEquals(MILLION + 1, reader.readLine().length));
    }

    /** Marks a byte that was searched already with the separator. A search that started over would stop there. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitingSearchDoesNotLookAtAByteTwice(boolean byLine) throws Exception {
        Virtual.run(() -> {
            StreamReader reader = new StreamReader();
            Awaitable<byte[]> read = byLine ? reader::readLine : () -> reader.readUntil(bytes("\n"));
            // The protocol hands its arrays over, and the reader keeps what it can use as it is.
            StreamReaderProtocol protocol = new StreamReaderProtocol(reader);
            byte[] first = bytes("abc");
            protocol.dataReceived(first);
            Task<byte[]> line = createTask(read);
            sleep(Duration.ZERO);
            first[1] = '\n';
            for (int i = 0; i < 2000; i++) {
                protocol.dataReceived(bytes("x"));
                sleep(Duration.ZERO);
            }
            assertFalse(line.isDone());
            protocol.dataReceived(bytes("\n"));
            assertEquals("a\nc" + "x".repeat(2000) + "\n", text(line.await()));
        });
    }

    /** A search of all that is buffered, for each of these lines, would take longer than a test may. */
    @Test
    void aSeparatorThatNeverComesDoesNotMakeShortLinesDear() throws Exception {
        int lines = 200_000;
        Virtual.run(() -> {
            StreamReader reader = new StreamReader();
            reader.feedData(bytes("xxxxxxxxxxxxxxx\n".repeat(lines)));
            for (int i = 0; i < lines; i++) {
                assertEquals(16, reader.readUntil(bytes("xy"), bytes("\n")).length);
            }
        });
    }

    @Test
    void aSeparatorIsFoundWhereverItLiesInALargeBuffer() throws Exception {
        Virtual.run(() -> {
            for (int length = 0; length < 1100; length++) {
                StreamReader reader = new StreamReader();
                String line = "x".repeat(length) + "abcd";
                reader.feedData(bytes(line + "e" + "x".repeat(3000) + "\n"));
                assertEquals(line, text(reader.readUntil(bytes("\n"), bytes("bcde"), bytes("abcd"))));
            }
        });
    }

    @Test
    void readExactlyTakesMemoryOnlyAsBytesArrive() throws Exception {
        Virtual.run(() -> {
            StreamReader reader = new StreamReader();
            getRunningLoop().callSoon(() -> reader.feedData(new byte[5]));
            getRunningLoop().callLater(Duration.ofSeconds(1), reader::feedEof);
            var cut = assertThrows(IncompleteReadException.class, () -> reader.readExactly(Integer.MAX_VALUE));
            assertEquals(5, cut.partial().length);
        });
    }

    @Test
    @Tag("W10")
    void aMillionTinyWritesToAStalledPeerCostLittleMoreThanTheirBytes() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            Recorder stalled = new Recorder().paused();
            Recorder writer = new Recorder();
            loop.createServer(() -> stalled, "127.0.0.1", 9);
            loop.createConnection(() -> writer, "127.0.0.1", 9);
            loop.runUntilIdle();

            byte[] all = pattern(MILLION);
            long allocated = allocatedBy(() -> {
                for (int i = 0; i < MILLION; i++) {
                    writer.transport.write(all, i, 1);
                }
            });
            assertTrue(allocated < 3L * MILLION, allocated + " bytes were allocated");
            assertEquals(MILLION - 64 * 1024, writer.transport.writeBufferSize());

            stalled.transport.resumeReading();
            loop.runUntilIdle();
            assertArrayEquals(all, stalled.bytes());
            writer.assertEvents("made pause resume");
        }
    }

    /** A comparison of the whole separator at each byte would take longer than a test may. */
    @Test
    void aRunOfTheSeparatorsFirstByteIsPassedInOneGo() throws Exception {
        byte[] separator = bytes("-".repeat(MILLION) + "x");
        Virtual.run(() -> {
            StreamReader reader = new StreamReader(8 * MILLION);
            reader.feedData(bytes("-".repeat(4 * MILLION) + "xy"));
            assertEquals(4 * MILLION + 1, reader.readUntil(separator).length);
        });
    }
}
