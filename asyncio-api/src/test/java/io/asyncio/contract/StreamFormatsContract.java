package io.asyncio.contract;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.text;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Awaitable;
import io.asyncio.Checks;
import io.asyncio.Step;
import io.asyncio.Task;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.streams.IncompleteReadException;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Text, numbers, frames and the other reads, however the bytes are cut up and wherever a read is cancelled. */
public interface StreamFormatsContract extends Contract {
    private void withStream(StreamsContract.StreamTest test) throws Exception {
        StreamReaderProtocol protocol = new StreamReaderProtocol(new StreamReader());
        withPair(new Recorder().around(protocol), new Recorder(), (near, far) -> {
            // Unwrapped, as a server has it: its reader then gets the wire's own buffers.
            near.transport.setProtocol(protocol);
            test.run(protocol.reader(), new StreamWriter(near.transport, protocol), far);
        });
    }

    /** Sends {@code sent} a byte at a time. Before each, {@code read} is started and cancelled where it suspends. */
    private static <T> T readDespiteCancellations(StreamReader reader, Recorder far, byte[] sent, Awaitable<T> read)
            throws Exception {
        for (int i = 0; i < sent.length; i++) {
            Task<T> attempt = createTask(read);
            sleep(ZERO);
            assertTrue(attempt.cancel(), "done with " + i + " bytes");
            waitAll(List.of(attempt));
            assertTrue(attempt.isCancelled());
            far.transport.write(sent, i, 1);
            assertEquals(i + 1, reader.peek(i + 1).length);
        }
        return read.await();
    }

    @Test
    default void eachReadTakesExactlyItsBytesThoughItIsCancelledAtEverySuspension() throws Exception {
        withStream((reader, writer, far) -> {
            byte[] wide = {-1, -2, 3, 4, 5, 6, 7, -8};
            assertEquals(
                    "h\u00e9\u20ac\ud83d\ude00",
                    readDespiteCancellations(
                            reader, far, bytes("h\u00e9\u20ac\ud83d\ude00\r\n"), reader::readUtf8Line));
            assertEquals(
                    List.of("x"),
                    readDespiteCancellations(
                            reader, far, bytes("x\n"), reader.lines().take(1)::toList));
            assertEquals((byte) -1, readDespiteCancellations(reader, far, Arrays.copyOf(wide, 1), reader::readByte));
            assertEquals((short) -2, readDespiteCancellations(reader, far, Arrays.copyOf(wide, 2), reader::readShort));
            assertEquals(0xfffe0304, readDespiteCancellations(reader, far, Arrays.copyOf(wide, 4), reader::readInt));
            assertEquals(0xfffe0304050607f8L, readDespiteCancellations(reader, far, wide, reader::readLong));
            assertEquals(
                    "abc",
                    text(readDespiteCancellations(reader, far, bytes("\0\0\3abc"), () -> reader.readFrame(3, 3))));
            assertEquals("", text(readDespiteCancellations(reader, far, new byte[2], () -> reader.readFrame(2, 0))));
            assertEquals("pq", text(readDespiteCancellations(reader, far, bytes("pq"), () -> reader.peek(2))));
            assertEquals("pq", text(reader.read(9)));

            byte[] array = bytes("....");
            assertEquals(1, readDespiteCancellations(reader, far, bytes("a"), () -> reader.read(array, 1, 2)));
            assertEquals(".a..", text(array));
            ByteBuffer direct = ByteBuffer.allocateDirect(4);
            assertEquals(1, readDespiteCancellations(reader, far, bytes("b"), () -> reader.read(direct)));
            assertEquals(ByteBuffer.wrap(bytes("b")), direct.flip());
            assertEquals(
                    255,
                    readDespiteCancellations(
                            reader,
                            far,
                            new byte[] {-1},
                            () -> reader.asInputStream().read()));

            far.transport.close();
            assertNull(reader.readUtf8Line());
            assertNull(reader.readFrame(4, 10));
            assertNull(reader.peek(1));
            assertEquals(-1, reader.read(array, 0, 4));
            assertEquals(-1, reader.asInputStream().read());
            assertEquals(
                    0,
                    assertThrows(IncompleteReadException.class, reader::readInt).partial().length);
        });
    }

    @Test
    default void aTransferThatIsCancelledAgainAndAgainLosesAndRepeatsNothing() throws Exception {
        withStream((reader, writer, far) -> {
            byte[] sent = Steps.pattern(12);
            for (int i = 0; i < sent.length; i++) {
                Task<Long> transfer = createTask(() -> reader.transferTo(writer));
                sleep(ZERO);
                far.transport.write(sent, i, 1);
                for (int passes = i % 4; passes > 0; passes--) {
                    sleep(ZERO);
                }
                transfer.cancel();
                waitAll(List.of(transfer));
            }
            Task<Long> rest = createTask(() -> reader.transferTo(writer));
            far.awaitSize(sent.length);
            assertArrayEquals(sent, far.bytes());
            rest.cancel();
        });
    }

    @Test
    default void aTransferIsHeldBackByItsWriterAndCountsEveryByte() throws Exception {
        assumeTrue(fixture().halfCloses());
        withStream((reader, writer, far) -> {
            Task<Long> transfer = createTask(() -> reader.transferTo(writer));
            sleep(ZERO);
            byte[] sent = Steps.pattern(4 * fixture().floodSize());
            far.transport.pauseReading();
            far.transport.write(sent);
            far.transport.writeEof();
            Steps.until(() -> !writer.transport().isReading(), writer);
            assertTrue(writer.transport().writeBufferSize() <= 1 << 20, writer.toString());

            far.transport.resumeReading();
            assertEquals(sent.length, await(transfer));
            far.awaitSize(sent.length);
            assertArrayEquals(sent, far.bytes());
        });
    }

    @Test
    default void aTransferWaitsForItsLastChunkToDrain() throws Exception {
        assumeTrue(fixture().halfCloses());
        withStream((reader, writer, far) -> {
            far.transport.pauseReading();
            fixture().shrinkBuffers(writer.transport());
            writer.transport().setWriteBufferLimits(new WriteBufferLimits(0, 1 << 30));
            writer.write(new byte[fixture().floodSize()]);
            Steps.onceStill(writer.transport()::writeBufferSize);
            // The one chunk to come passes the mark, unless the kernel finds room meanwhile.
            long backlog = writer.transport().writeBufferSize();
            writer.transport().setWriteBufferLimits(new WriteBufferLimits(0, backlog));
            Task<Long> transfer = createTask(() -> reader.transferTo(writer));
            sleep(ZERO);
            far.transport.write(new byte[1]);
            far.transport.writeEof();
            Steps.until(reader::atEof, reader);
            boolean overTheMark = writer.transport().writeBufferSize() > backlog;
            Steps.settle();
            assertFalse(overTheMark && transfer.isDone());

            far.transport.resumeReading();
            assertEquals(1, await(transfer));
        });
    }

    @Test
    default void aCancelledTransferTakesNothingMore() throws Exception {
        withStream((reader, writer, far) -> {
            Task<Long> transfer = createTask(() -> reader.transferTo(writer));
            sleep(ZERO);
            far.write("x");
            // The poll after this pass finds the byte, before the task has heard of its cancellation.
            transfer.cancel();
            waitAll(List.of(transfer));
            assertEquals('x', reader.readByte());
            assertEquals(0, far.size());
        });
    }

    @Test
    default void laterInputNeverShowsInWhatWasReadBefore() throws Exception {
        withStream((reader, writer, far) -> {
            for (int size = 2020; size < 2060; size++) {
                byte[] sent = Steps.pattern(size);
                far.transport.write(sent);
                byte[] kept = reader.readExactly(size);
                far.transport.write(new byte[size]);
                assertArrayEquals(new byte[size], reader.readExactly(size));
                assertArrayEquals(sent, kept);
            }
        });
    }

    @Test
    default void whatTheWriterWritesIsWhatTheJdkWould() throws Exception {
        withStream((reader, writer, far) -> {
            ByteArrayOutputStream expected = new ByteArrayOutputStream();
            DataOutputStream jdk = new DataOutputStream(expected);
            writer.writeByte(200);
            jdk.writeByte(200);
            writer.writeShort(-2);
            jdk.writeShort(-2);
            writer.writeInt(0x01020304);
            jdk.writeInt(0x01020304);
            writer.writeLong(Long.MIN_VALUE + 5);
            jdk.writeLong(Long.MIN_VALUE + 5);
            writer.writeFrame(2, bytes("\u00e9"));
            jdk.writeUTF("\u00e9");
            writer.write("\u20ac");
            writer.transport().write("\u20ac");
            jdk.write(bytes("\u20ac\u20ac"));

            far.awaitSize(expected.size());
            assertArrayEquals(expected.toByteArray(), far.bytes());
        });
    }

    @Test
    default void aFrameThatIsTooLongIsRefusedBeforeItsBodyAndOneThatEndsEarlyIsNoFrame() throws Exception {
        withStream((reader, writer, far) -> {
            far.transport.write(new byte[] {-1, -1, -1, -1, 0, 0, 0, 0});
            Checks.assertFails(LimitOverrunException.class, () -> reader.readFrame(4, 100), "4294967295", "100");
            assertThrows(LimitOverrunException.class, () -> reader.readFrame(8, Integer.MAX_VALUE));
            far.transport.close();

            assertEquals(
                    8,
                    assertThrows(IncompleteReadException.class, () -> reader.readFrame(1, 255))
                            .partial()
                            .length);
        });
    }

    @Test
    default void afterACutNoNewReadFindsAnEnd() throws Exception {
        withStream((reader, writer, far) -> {
            far.write("\0\5ab");
            assertEquals(4, reader.peek(4).length);
            writer.transport().abort();

            for (Step<StreamReader, ?> read : List.<Step<StreamReader, ?>>of(
                    StreamReader::readUtf8Line,
                    StreamReader::readLong,
                    each -> each.readFrame(2, 9),
                    each -> each.peek(5),
                    each -> each.lines().toList(),
                    each -> each.asInputStream().readAllBytes(),
                    each -> each.read(new byte[1], 0, 1))) {
                assertFalse(
                        assertThrows(IOException.class, () -> read.apply(reader)) instanceof IncompleteReadException);
            }
        });
    }
}
