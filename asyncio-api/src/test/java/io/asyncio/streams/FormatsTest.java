package io.asyncio.streams;

import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.contract.Steps.bytes;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.contract.Steps;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.testing.AsyncTest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** The corners of text, numbers and frames. The contracts have the rest. */
final class FormatsTest {
    private static StreamReader fed(byte[]... pieces) {
        StreamReader reader = new StreamReader();
        Stream.of(pieces).forEach(reader::feedData);
        reader.feedEof();
        return reader;
    }

    @AsyncTest
    void linesLoseOnlyTheirEnding() throws Exception {
        assertEquals(
                List.of("", "", "a\rb", "c\r", "\ufffd", "last\r"),
                fed(bytes("\n\r\na\rb\nc\r\r\n"), new byte[] {-1, '\n'}, bytes("last\r"))
                        .lines()
                        .toList());
    }

    @AsyncTest
    void aPeekAtTheEndGivesWhatIsLeftAndAnEmptyReadDoesNotWait() throws Exception {
        assertArrayEquals(bytes("ab"), fed(bytes("ab")).peek(5));
        assertEquals(0, new StreamReader().read(new byte[3], 1, 0));
    }

    @AsyncTest
    void numbersAndFramesSpanThePiecesOfALargeBuffer() throws Exception {
        byte[] body = Steps.pattern(700_000);
        byte[] all = ByteBuffer.allocate(300_004 + body.length)
                .position(300_000)
                .putInt(body.length)
                .put(body)
                .array();
        StreamReader reader = fed(
                Arrays.copyOf(all, 300_002),
                Arrays.copyOfRange(all, 300_002, 300_003),
                Arrays.copyOfRange(all, 300_003, 600_000),
                Arrays.copyOfRange(all, 600_000, all.length));

        assertArrayEquals(all, reader.peek(all.length));
        assertEquals(300_000, reader.read(ByteBuffer.allocate(300_000)));
        assertArrayEquals(body, reader.readFrame(4, body.length));
        assertTrue(reader.atEof());
    }

    @AsyncTest
    void whatDoesNotFitIsRefusedAndNothingOfItIsWritten() throws Exception {
        Streams.startServer((reader, writer) -> reader.transferTo(writer), "echo", 7);
        try (StreamPair echo = Streams.openConnection("echo", 7)) {
            StreamWriter writer = echo.writer();
            assertFails(IllegalArgumentException.class, () -> writer.writeByte(256), "-128 to 255", "256");
            assertFails(IllegalArgumentException.class, () -> writer.writeShort(-32_769), "-32769");
            assertFails(
                    IllegalArgumentException.class, () -> writer.writeFrame(1, new byte[256]), "256", "longer length");
            assertFails(IllegalArgumentException.class, () -> echo.reader().readFrame(0, 1), "1 to 8");
            writer.writeFrame(1, new byte[255]);
            writer.writeEof();

            assertEquals(256, echo.reader().readAll().length);
        }
    }

    @AsyncTest
    void aTransferToAWriterThatHasEndedLeavesItsBytesInTheReader() throws Exception {
        Streams.startServer((reader, writer) -> reader.readAll(), "sink", 9);
        StreamWriter writer = Streams.openConnection("sink", 9).writer();
        StreamReader reader = fed(bytes("kept"));
        writer.close();

        assertThrows(IOException.class, () -> reader.transferTo(writer));

        assertEquals("kept", reader.readUtf8Line());
    }

    @AsyncTest
    void aTimeoutEndsABlockThatWritesToAStalledPeerWhichThenSeesACut() throws Exception {
        AsyncQueue<StreamReader> accepted = new AsyncQueue<>();
        Streams.startServer(
                (reader, writer) -> {
                    accepted.put(reader);
                    io.asyncio.Checks.hang();
                },
                "stalled",
                9);
        StreamWriter writer = Streams.openConnection("stalled", 9).writer();

        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofSeconds(5), () -> {
                    try (OutputStream out = new java.io.BufferedOutputStream(writer.asOutputStream())) {
                        out.write(Steps.pattern(1 << 20));
                    }
                }));

        assertEquals(5000, io.asyncio.support.Virtual.millis());
        assertThrows(IOException.class, () -> accepted.get().readAll());
    }
}
