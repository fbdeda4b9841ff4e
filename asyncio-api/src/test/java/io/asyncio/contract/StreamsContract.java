package io.asyncio.contract;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.support.Facility.LINUX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Task;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import io.asyncio.support.Needs;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A reader and a writer over the transport. */
public interface StreamsContract extends Contract {
    int LIMIT = 8;

    /** A test of a stream whose limit is {@link #LIMIT}, and of the protocol at its other end. */
    interface StreamTest {
        void run(StreamReader reader, StreamWriter writer, Recorder far) throws Exception;
    }

    private void withStream(StreamTest test) throws Exception {
        StreamReaderProtocol protocol = new StreamReaderProtocol(new StreamReader(LIMIT));
        withPair(
                new Recorder().around(protocol),
                new Recorder(),
                (near, far) -> test.run(protocol.reader(), new StreamWriter(near.transport, protocol), far));
    }

    private void assertAnotherThrowOf(IOException first, IOException later) {
        assertNotSame(first, later);
        assertEquals(first.toString(), later.toString());
        assertSame(first.getCause(), later.getCause());
    }

    private byte[] backUp(StreamWriter writer, Recorder far) {
        far.transport.pauseReading();
        byte[] sent = pattern(fixture().floodSize());
        writer.write(sent);
        return sent;
    }

    @Test
    @Tag("M1")
    default void eachKindOfReadTakesItsPartOfTheStream() throws Exception {
        withStream((reader, writer, far) -> {
            far.write("a\rb\nfourkey=;the rest");
            far.transport.close();
            assertEquals("a\rb\n", text(reader.readLine()));
            assertEquals("four", text(reader.readExactly(4)));
            assertEquals("key=", text(reader.readUntil(bytes(";"), bytes("="))));
            assertEquals(";", text(reader.read(1)));
            assertEquals("the rest", text(reader.readAll()));
            assertTrue(reader.atEof());
            assertNull(reader.readLine());
        });
    }

    @Test
    @Tag("M2")
    default void theRestOfAnOverlongLineIsNeverTakenForALine() throws Exception {
        withStream((reader, writer, far) -> {
            far.write("12345678\n123456789");
            assertEquals("12345678\n", text(reader.readLine()));
            assertThrows(LimitOverrunException.class, reader::readLine);
            far.write("and much more of the same line\nnext\n");
            assertEquals("next\n", text(reader.readLine()));
        });
    }

    @Test
    @Tag("M3")
    default void aReaderThatIsNotReadHoldsThePeerBack() throws Exception {
        withStream((reader, writer, far) -> {
            byte[] sent = pattern(fixture().floodSize());
            far.transport.write(sent);
            until(() -> !writer.transport().isReading(), far);
            assertTrue(Steps.onceStill(far.transport::writeBufferSize) > 0);

            assertEquals(100, reader.readExactly(100).length, "a read that needs more resumes");
        });
    }

    @Test
    @Tag("M4")
    default void aSecondReaderIsRefusedAndTheFirstUnharmed() throws Exception {
        withStream((reader, writer, far) -> {
            Task<byte[]> first = createTask(() -> reader.readLine());
            sleep(Duration.ZERO);
            assertThrows(IllegalStateException.class, () -> reader.read(1));
            far.write("mine\n");
            assertEquals("mine\n", text(first.await()));
        });
    }

    @Test
    @Tag("M5")
    default void theWriterOutlivesThePeersEof() throws Exception {
        assumeTrue(fixture().halfCloses());
        withStream((reader, writer, far) -> {
            far.write("request");
            far.transport.writeEof();
            assertEquals("request", text(reader.readAll()));
            Task<Void> closed = createTask(writer::waitClosed);
            writer.write(bytes("reply"));
            writer.drain();
            far.awaitText("reply");
            assertFalse(closed.isDone());
            writer.close();
            closed.await();
        });
    }

    @Test
    @Tag("M6")
    @Needs(LINUX)
    default void bytesThatCameBeforeAResetAreReadBeforeIt() throws Exception {
        assumeTrue(fixture().resets());
        withStream((reader, writer, far) -> {
            far.write("one\ntw");
            fixture().reset(far.transport);
            IOException reset = assertThrows(IOException.class, writer::waitClosed);

            assertEquals("one\n", text(reader.readLine()));
            assertAnotherThrowOf(reset, assertThrows(IOException.class, reader::readLine));
            assertEquals("tw", text(reader.read(10)));
            assertAnotherThrowOf(reset, assertThrows(IOException.class, () -> reader.read(10)));
            assertAnotherThrowOf(reset, assertThrows(IOException.class, writer::drain));
            assertFalse(reader.atEof());
        });
    }

    @Test
    @Tag("M7")
    default void afterACloseBufferedBytesStayAndDrainThrows() throws Exception {
        withStream((reader, writer, far) -> {
            far.write("more than twice the limit");
            until(() -> !writer.transport().isReading(), far);
            writer.close();
            writer.write(bytes("dropped"));
            assertThrows(IOException.class, writer::drain);
            assertTrue(text(reader.readAll()).startsWith("more than twice t"));
        });
    }

    @Test
    @Tag("M7")
    default void aWaitingReadThrowsAtAnAbort() throws Exception {
        withStream((reader, writer, far) -> {
            Task<byte[]> read = createTask(() -> reader.read(1));
            sleep(Duration.ZERO);
            writer.transport().abort();
            assertThrows(IOException.class, read::await);
        });
    }

    @Test
    @Tag("M8")
    default void drainIsNotAFlushButFlushIs() throws Exception {
        withStream((reader, writer, far) -> {
            writer.transport().setWriteBufferLimits(FlowControlContract.UNLIMITED);
            byte[] sent = backUp(writer, far);
            writer.drain();
            Task<Long> flushed = createTask(() -> {
                writer.flush();
                return writer.transport().writeBufferSize();
            });
            settle();
            assertFalse(flushed.isDone());

            far.transport.resumeReading();
            assertEquals(0L, flushed.await());
            assertEquals(FlowControlContract.UNLIMITED, writer.transport().writeBufferLimits());
            far.awaitSize(sent.length);
        });
    }

    @Test
    @Tag("M8")
    default void cancellingOneDrainHarmsNeitherAnotherNorTheData() throws Exception {
        withStream((reader, writer, far) -> {
            byte[] sent = backUp(writer, far);
            Task<Void> cancelled = createTask(writer::drain);
            Task<Void> kept = createTask(writer::drain);
            settle();
            cancelled.cancel();
            settle();
            assertTrue(cancelled.isCancelled());
            assertFalse(kept.isDone());

            far.transport.resumeReading();
            kept.await();
            assertTrue(writer.transport().writeBufferSize() <= WriteBufferLimits.DEFAULT.low());
            far.awaitSize(sent.length);
            assertArrayEquals(sent, far.bytes());
        });
    }

    @Test
    @Tag("M9")
    default void aWaitingDrainThrowsAtAReset() throws Exception {
        withStream((reader, writer, far) -> {
            backUp(writer, far);
            Task<Void> drain = createTask(writer::drain);
            settle();
            fixture().reset(far.transport);
            assertThrows(IOException.class, drain::await);
        });
    }

    @Test
    @Tag("M9")
    default void aWaitingDrainThrowsIfAnAbortDiscardsItsData() throws Exception {
        withStream((reader, writer, far) -> {
            backUp(writer, far);
            Task<Void> drain = createTask(writer::drain);
            settle();
            writer.transport().abort();
            assertTrue(
                    assertThrows(IOException.class, drain::await).getMessage().contains("discarded"));
        });
    }

    @Test
    @Tag("M10")
    default void bufferedReadsAndFreeDrainsDoNotYield() throws Exception {
        withStream((reader, writer, far) -> {
            reader.feedData(pattern(100));
            boolean[] yielded = {false};
            getRunningLoop().callSoon(() -> yielded[0] = true);
            for (int i = 0; i < 100; i++) {
                writer.write(reader.readExactly(1));
                writer.drain();
            }
            assertFalse(yielded[0]);
            far.awaitSize(100);
        });
    }

    @Test
    @Tag("M11")
    default void waitClosedWorksAgainAfterATimeout() throws Exception {
        withStream((reader, writer, far) -> {
            assertThrows(TimeoutException.class, () -> withTimeout(Duration.ofMillis(1), writer::waitClosed));
            writer.close();
            writer.waitClosed();
            assertNull(writer.transport().protocol());
        });
    }

    @Test
    default void aCancelledReadOfAnyKindLosesNothing() throws Exception {
        withStream((reader, writer, far) -> {
            far.write("part");
            Duration brief = Duration.ofMillis(2);
            assertThrows(TimeoutException.class, () -> withTimeout(brief, () -> reader.readAll()));
            assertThrows(TimeoutException.class, () -> withTimeout(brief, () -> reader.readLine()));
            assertThrows(TimeoutException.class, () -> withTimeout(brief, () -> reader.readExactly(5)));
            assertThrows(TimeoutException.class, () -> withTimeout(brief, () -> reader.readUntil(bytes("!"))));
            far.write("ial\n");
            assertEquals("partial\n", text(reader.readLine()));
        });
    }
}
