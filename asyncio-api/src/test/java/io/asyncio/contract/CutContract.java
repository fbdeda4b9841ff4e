package io.asyncio.contract;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.support.Facility.LINUX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Task;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import io.asyncio.support.Needs;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cut never looks like an end, on either side. */
public interface CutContract extends Contract {
    /** The ways to end a connection that its own side has. */
    enum Way {
        CLOSE,
        WRITE_EOF,
        ABORT,
        RESET,
        CALLBACK_THROWS,
        CLOSE_THEN_THROW
    }

    /** Where the peer cannot tell, the test ends here. */
    private void assertPeerSawACut(Recorder far) {
        Throwable cause = far.awaitLoss();
        if (fixture().resets()) {
            assertInstanceOf(IOException.class, cause, far.toString());
            assertFalse(far.has("eof"), far.toString());
        }
    }

    @Test
    @Tag("E1")
    @Needs(LINUX)
    default void aResetSendsWhatItCanAndThenCutsBothSides() throws Exception {
        StreamReaderProtocol stream = new StreamReaderProtocol(new StreamReader());
        withPair(new Recorder().around(stream), new Recorder(), (near, far) -> {
            far.write("half a li");
            near.awaitSize(9);
            near.write("part");
            near.transport.reset();
            assertTrue(near.transport.isClosing());
            assertNull(near.awaitLoss());
            assertPeerSawACut(far);
            assertEquals("part", far.text());

            StreamReader reader = stream.reader();
            assertThrows(IOException.class, reader::readLine);
            assertThrows(IOException.class, reader::readAll);
            assertEquals("half a li", text(reader.read(100)));
            assertThrows(IOException.class, () -> reader.read(1));
        });
    }

    @Test
    @Tag("E2")
    default void anAbortThatDropsBytesIsACutAndIsToldWhereThePeerCannotSeeThat() throws Exception {
        StreamReaderProtocol stream = new StreamReaderProtocol(new StreamReader());
        withPair(new Recorder().around(stream), new Recorder(), (near, far) -> {
            StreamWriter writer = new StreamWriter(near.transport, stream);
            flood(near, far);
            near.transport.abort();
            if (fixture().resets()) {
                writer.waitClosed();
            } else {
                assertTrue(assertThrows(IOException.class, writer::waitClosed)
                        .getMessage()
                        .contains("discarded"));
            }
            far.transport.resumeReading();
            assertPeerSawACut(far);
        });
    }

    @Test
    @Tag("E3")
    @Needs(LINUX)
    default void aCallbackThatEndsItsOutputAndThenThrowsStillCuts() throws Exception {
        withPair((near, far) -> {
            var reports = Steps.catchReports();
            near.on("data", () -> {
                near.write("half");
                if (near.transport.canWriteEof()) {
                    near.transport.writeEof();
                }
                throw new IllegalStateException("broken");
            });
            far.write("?");
            assertPeerSawACut(far);
            assertEquals("half", far.text());
            assertEquals(1, reports.size());
        });
    }

    @Test
    @Tag("E1")
    @Tag("E2")
    @Tag("E3")
    default void aReaderThatSawACleanEndGotEveryByte() throws Exception {
        run(() -> {
            Steps.catchReports();
            Steps.forSeeds(2 * fixture().scripts(), Way.values(), this::endAtARandomMoment);
        });
    }

    private void endAtARandomMoment(Way way, SplittableRandom random) throws Exception {
        StreamReaderProtocol peer = new StreamReaderProtocol(new StreamReader());
        playPair(new Recorder(), new Recorder().around(peer), (near, far) -> {
            byte[] message = pattern(
                    1 + random.nextInt(random.nextBoolean() ? 2000 : fixture().floodSize()));
            Duration readerDelay = Duration.ofMillis(random.nextInt(3) * 5L);
            Task<byte[]> reading = createTask(() -> {
                sleep(readerDelay);
                return peer.reader().readAll();
            });
            for (int sent = 0, piece; sent < message.length; sent += piece) {
                piece = Math.min(message.length - sent, 1 + random.nextInt(message.length));
                near.transport.write(message, sent, piece);
                for (int passes = random.nextInt(3); passes > 0; passes--) {
                    sleep(Duration.ofMillis(random.nextInt(4) / 3));
                }
            }
            end(way, near, far);
            waitAll(List.of(reading));
            Throwable failure = reading.exception();
            boolean orderly = way == Way.CLOSE || way == Way.WRITE_EOF;
            if (failure != null) {
                assertInstanceOf(IOException.class, failure);
                assertFalse(orderly, "an end looked like a cut: " + failure);
            } else if (orderly || fixture().resets()) {
                assertTrue(orderly || way == Way.ABORT, "a cut looked like an end");
                assertArrayEquals(message, reading.result());
            }
        });
    }

    private void end(Way way, Recorder near, Recorder far) {
        Transport transport = near.transport;
        switch (way) {
            case CLOSE -> transport.close();
            case WRITE_EOF -> {
                if (transport.canWriteEof()) {
                    transport.writeEof();
                } else {
                    transport.close();
                }
            }
            case ABORT -> transport.abort();
            case RESET -> transport.reset();
            case CALLBACK_THROWS, CLOSE_THEN_THROW -> {
                near.on("data", () -> {
                    if (way == Way.CLOSE_THEN_THROW) {
                        transport.close();
                    }
                    throw new IllegalStateException("broken");
                });
                far.write("?");
            }
        }
    }
}
