package io.asyncio.contract;

import static io.asyncio.Asyncio.toThread;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.inCallback;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.support.Facility.LINUX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.net.BufferedProtocol;
import io.asyncio.support.Logs;
import io.asyncio.support.Needs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Output, its end, and its failure. */
public interface WritingContract extends Contract {
    @Test
    @Tag("W1")
    default void writesLeaveInOrderWithNoFlush() throws Exception {
        withPair((near, far) -> {
            near.write("task ");
            inCallback(() -> near.write("callback "));
            near.transport.write(ByteBuffer.wrap(bytes("..heap ..")).slice(1, 6).position(1));
            near.transport.write(
                    ByteBuffer.allocateDirect(7).put(bytes("direct ")).flip());
            near.transport.write(bytes("..part.."), 2, 4);
            far.awaitText("task callback heap direct part");
        });
    }

    @Test
    default void aLargeBufferOfAnyKindIsUsedUpAndFreeForReuseAtOnce() throws Exception {
        withPair((near, far) -> {
            byte[] sent = Steps.pattern(300_000);
            for (int kind = 0; kind < 8; kind++) {
                ByteBuffer whole = kind % 2 == 0 ? ByteBuffer.allocate(400_000) : ByteBuffer.allocateDirect(400_000);
                whole.put(7, sent).position(7).limit(7 + sent.length);
                ByteBuffer data = kind / 2 % 2 == 0 ? whole : whole.asReadOnlyBuffer();
                if (kind < 4) {
                    near.transport.write(data);
                } else {
                    inCallback(() -> near.transport.write(data));
                }
                assertEquals(List.of(7 + sent.length, 7 + sent.length), List.of(data.position(), data.limit()));
                whole.put(7, new byte[sent.length]);
                far.awaitSize((kind + 1) * sent.length);
                assertArrayEquals(sent, Arrays.copyOfRange(far.bytes(), kind * sent.length, far.size()));
            }
        });
    }

    @Test
    @Tag("W5")
    default void writeEofFollowsTheBacklogAndLeavesReadingOn() throws Exception {
        assumeTrue(fixture().halfCloses());
        withPair(new Recorder(), new Recorder().stayingOpen(), (near, far) -> {
            assertTrue(near.transport.canWriteEof());
            byte[] sent = flood(near, far);
            near.transport.writeEof();
            near.transport.writeEof();
            assertThrows(IllegalStateException.class, () -> near.write(""));

            far.transport.resumeReading();
            far.awaitEvent("eof");
            assertArrayEquals(sent, far.bytes());
            far.write("reply");
            near.awaitText("reply");
        });
    }

    @Test
    @Tag("W5")
    default void writeEofWorksExactlyIfItSaysSo() throws Exception {
        withPair((near, far) -> {
            assertEquals(fixture().halfCloses(), near.transport.canWriteEof());
            if (!fixture().halfCloses()) {
                assertThrows(UnsupportedOperationException.class, near.transport::writeEof);
            }
        });
    }

    @Test
    @Tag("W6")
    default void writesAfterTheEndAreDroppedWithOneWarning(Logs logs) throws Exception {
        withPair((near, far) -> {
            near.transport.close();
            near.awaitLoss();
            for (int i = 0; i < 4; i++) {
                near.write("late");
            }
            assertFalse(logs.has("are dropped"));
            near.write("the fifth");
            assertTrue(logs.has("are dropped"));
            for (int i = 0; i < 100; i++) {
                near.write("later");
            }
            assertEquals(1, logs.takeAll("are dropped").size());
            far.awaitLoss();
            assertEquals("", far.text());
        });
    }

    @Test
    @Tag("W7")
    default void aWriteWhileCloseIsFlushingIsDelivered() throws Exception {
        withPair((near, far) -> {
            byte[] sent = flood(near, far);
            near.transport.close();
            near.write("more");
            far.transport.resumeReading();
            assertNull(far.awaitLoss());
            assertEquals("more", text(Arrays.copyOfRange(far.bytes(), sent.length, far.size())));
        });
    }

    @Test
    @Tag("W8")
    default void writingToAClosedPeerFailsTheConnectionAndNotTheWrite() throws Exception {
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            far.transport.abort();
            far.awaitLoss();
            while (!near.transport.isClosing()) {
                near.write("anyone?");
                settle();
            }
            assertInstanceOf(IOException.class, near.awaitLoss());
        });
    }

    @Test
    @Tag("W8")
    default void writeEofAfterAnUnseenResetDoesNotThrow() throws Exception {
        assumeTrue(fixture().halfCloses() && fixture().resets());
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            fixture().reset(far.transport);
            settle();
            near.transport.writeEof();
            settle();
            near.transport.resumeReading();
            assertInstanceOf(IOException.class, near.awaitLoss());
            near.assertEvents("made lost");
        });
    }

    @Test
    @Tag("W8")
    @Needs(LINUX)
    default void aReplyThatCameBeforeAFailedWriteIsStillRead() throws Exception {
        assumeTrue(fixture().resets());
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            far.write("too large");
            fixture().reset(far.transport);
            settle();
            near.write("the rest of the upload");
            settle();
            near.transport.resumeReading();
            assertInstanceOf(IOException.class, near.awaitLoss());
            assertEquals("too large", near.text());
            assertFalse(near.has("eof"));
        });
    }

    @Test
    @Tag("W6")
    default void answersToInputThatOutlastsAFailedWriteGetNoWarning(Logs logs) throws Exception {
        assumeTrue(fixture().resets());
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            List<Integer> answered = new ArrayList<>();
            near.transport.setProtocol(new BufferedProtocol() {
                @Override
                public ByteBuffer getBuffer(int sizeHint) {
                    return ByteBuffer.allocate(1);
                }

                @Override
                public void bufferUpdated(int count) {
                    answered.add(count);
                    near.write("an answer");
                }

                @Override
                public void connectionLost(Throwable cause) throws Exception {
                    near.connectionLost(cause);
                }
            });
            far.write("0123456789");
            fixture().reset(far.transport);
            settle();
            near.write("too late");
            settle();
            near.transport.resumeReading();
            near.awaitLoss();
            assertEquals(10, answered.size());
            assertFalse(logs.has("are dropped"));
        });
    }

    @Test
    @Tag("W8")
    default void aBackedUpWriterLearnsOfAResetEvenWhileItsReadingIsPaused() throws Exception {
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            flood(near, far);
            fixture().reset(far.transport);
            assertInstanceOf(IOException.class, near.awaitLoss());
            near.assertEvents("made pause lost");
        });
    }

    @Test
    @Tag("W9")
    default void writeCopiesSoTheArrayCanBeReused() throws Exception {
        withPair((near, far) -> {
            byte[] small = bytes("small");
            near.transport.write(small);
            Arrays.fill(small, (byte) 0);
            far.awaitText("small");

            byte[] large = flood(near, far);
            Arrays.fill(large, (byte) 0);
            far.transport.resumeReading();
            far.awaitSize(5 + large.length);
            assertArrayEquals(pattern(large.length), Arrays.copyOfRange(far.bytes(), 5, far.size()));
        });
    }

    @Test
    @Tag("W10")
    default void emptyPiecesDoNotHoldUpAClose() throws Exception {
        withPair((near, far) -> {
            near.transport.writeLines(List.of(bytes("a"), bytes(""), bytes("b"), bytes("")));
            near.transport.close();
            assertNull(near.awaitLoss());
            far.awaitLoss();
            assertEquals("ab", far.text());
        });
    }

    @Test
    default void aCallFromAnotherThreadIsRefusedAndNamesTheWayIn() throws Exception {
        withPair((near, far) -> {
            var transport = near.transport;
            for (Runnable call : List.<Runnable>of(
                    () -> near.write("x"), transport::close, transport::abort, transport::pauseReading)) {
                var refusal = assertThrows(IllegalStateException.class, () -> toThread(call::run));
                assertTrue(refusal.getMessage().contains("callSoonThreadsafe"), refusal.getMessage());
            }
            assertTrue(transport.isReading());
            assertEquals(0, transport.writeBufferSize());
        });
    }
}
