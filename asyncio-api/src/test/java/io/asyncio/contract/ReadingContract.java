package io.asyncio.contract;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.exceptionsOf;
import static io.asyncio.contract.Steps.inCallback;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.support.Facility.LINUX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.ContextVar;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.support.Needs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Input, its end, and pausing it. */
public interface ReadingContract extends Contract {
    @Test
    default void bytesSentOneAtATimeArriveOneAtATime() throws Exception {
        withPair((near, far) -> {
            byte[] sent = pattern(20);
            for (int i = 0; i < sent.length; i++) {
                far.transport.write(sent, i, 1);
                near.awaitSize(i + 1);
            }
            assertArrayEquals(sent, near.bytes());
            assertEquals(sent.length, near.chunks);
        });
    }

    @Test
    @Tag("R1")
    default void whatDataReceivedSchedulesRunsBeforeTheNextChunk() throws Exception {
        withPair((near, far) -> {
            int[] callbacks = {0};
            near.on("data", () -> {
                assertEquals(near.chunks - 1, callbacks[0]);
                getRunningLoop().callSoon(() -> callbacks[0]++);
            });
            byte[] sent = pattern(fixture().floodSize());
            far.transport.write(sent);
            near.awaitSize(sent.length);
            assertArrayEquals(sent, near.bytes());
            assertTrue(near.chunks > 1);
        });
    }

    @Test
    @Tag("R2")
    default void inputComesAfterThePassesCallbacksAndBeforeItsTimers() throws Exception {
        withPair((near, far) -> {
            List<String> order = new ArrayList<>();
            near.on("data", () -> order.add("data"));
            // Every pass has a callback and a due timer, so the input falls between some pair of them.
            Runnable[] pass = new Runnable[1];
            pass[0] = () -> {
                order.add("callback");
                if (near.size() == 0) {
                    getRunningLoop().callSoon(pass[0]::run);
                    getRunningLoop().callLater(Duration.ZERO, () -> order.add("timer"));
                }
            };
            settle();
            inCallback(pass[0]::run);
            far.write("x");
            near.awaitSize(1);
            settle();
            int at = order.indexOf("data");
            assertEquals(List.of("callback", "data", "timer"), order.subList(at - 1, at + 2));
        });
    }

    @Test
    @Tag("R3")
    default void refusingToStayOpenAtEofFlushesAndCloses() throws Exception {
        assumeTrue(fixture().halfCloses());
        withPair((near, far) -> {
            byte[] reply = flood(near, far);
            far.transport.writeEof();
            near.awaitEvent("eof");
            assertTrue(near.transport.isClosing());
            assertFalse(near.has("lost"));

            far.transport.resumeReading();
            assertNull(near.awaitLoss());
            assertNull(far.awaitLoss());
            assertArrayEquals(reply, far.bytes());
        });
    }

    @Test
    @Tag("R4")
    default void stayingOpenAtEofAllowsALargeReply() throws Exception {
        assumeTrue(fixture().halfCloses());
        withPair(new Recorder().stayingOpen(), new Recorder(), (near, far) -> {
            far.write("request");
            far.transport.writeEof();
            near.awaitEvent("eof");

            byte[] reply = flood(near, far);
            far.transport.resumeReading();
            near.transport.writeEof();
            assertNull(far.awaitLoss());
            assertArrayEquals(reply, far.bytes());

            settle();
            assertFalse(near.transport.isClosing(), "both directions have ended, but only close() ends it");
        });
    }

    @Test
    @Tag("R4")
    default void eofComesOnceHoweverOftenReadingResumes() throws Exception {
        assumeTrue(fixture().halfCloses());
        withPair(new Recorder().stayingOpen().paused(), new Recorder(), (near, far) -> {
            far.transport.writeEof();
            settle();
            near.transport.resumeReading();
            near.awaitEvent("eof");
            near.transport.pauseReading();
            settle();
            near.transport.resumeReading();
            settle();

            near.write("still here");
            far.awaitText("still here");
            near.assertEvents("made eof");
        });
    }

    @Test
    @Tag("R5")
    default void aPauseInConnectionMadeHoldsEverythingBack() throws Exception {
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            far.write("held");
            settle();
            near.transport.pauseReading();
            assertFalse(near.transport.isReading());

            near.transport.resumeReading();
            assertTrue(near.transport.isReading(), "one resume undoes two pauses");
            near.assertEvents("made");
            near.awaitText("held");
        });
    }

    @Test
    @Tag("R5")
    default void aPauseInDataReceivedStopsAtThatChunk() throws Exception {
        withPair((near, far) -> {
            near.on("data", near.transport::pauseReading);
            byte[] sent = pattern(fixture().floodSize());
            far.transport.write(sent);
            far.transport.close();
            for (int chunks = 1; chunks <= 3; chunks++) {
                int expected = chunks;
                until(() -> near.chunks >= expected, near);
                settle();
                assertEquals(expected, near.chunks);
                near.transport.resumeReading();
                assertEquals(expected, near.chunks, "nothing comes inside resumeReading");
            }
            near.on("data", () -> {});
            assertNull(near.awaitLoss());
            assertArrayEquals(sent, near.bytes());
        });
    }

    @Test
    @Tag("R6")
    default void theEndOfTheStreamWaitsBehindAPause() throws Exception {
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            far.write("last");
            far.transport.close();
            settle();
            near.assertEvents("made");

            near.transport.resumeReading();
            assertNull(near.awaitLoss());
            near.assertEvents("made data eof lost");
            assertEquals("last", near.text());
        });
    }

    @Test
    @Tag("R6")
    @Needs(LINUX)
    default void aResetWaitsBehindAPause() throws Exception {
        assumeTrue(fixture().resets());
        withPair((near, far) -> {
            settle();
            near.transport.pauseReading();
            settle();
            far.write("last");
            fixture().reset(far.transport);
            settle();
            near.assertEvents("made");

            near.transport.resumeReading();
            assertInstanceOf(IOException.class, near.awaitLoss());
            near.assertEvents("made data lost");
            assertEquals("last", near.text());
        });
    }

    @Test
    @Tag("R7")
    @Needs(LINUX)
    default void aResetComesAfterTheDataAndIsNoEof() throws Exception {
        assumeTrue(fixture().resets());
        withPair((near, far) -> {
            far.write("before");
            fixture().reset(far.transport);
            assertInstanceOf(IOException.class, near.awaitLoss());
            near.assertEvents("made data lost");
            assertEquals("before", near.text());
        });
    }

    @Test
    @Tag("R8")
    default void aNewProtocolGetsEverythingButConnectionMade() throws Exception {
        withPair((near, far) -> {
            Recorder next = new Recorder();
            near.transport.setProtocol(next);
            assertSame(next, near.transport.protocol());
            far.write("hello");
            far.transport.close();
            assertNull(next.awaitLoss());
            next.assertEvents("data eof lost");
            near.assertEvents("made");
        });
    }

    @Test
    @Tag("R9")
    default void aBufferedProtocolIsAskedForRoomBeforeEachRead() throws Exception {
        withPair((near, far) -> {
            SmallBuffers buffered = new SmallBuffers(7);
            near.transport.setProtocol(buffered);
            byte[] sent = pattern(100);
            far.transport.write(sent);
            far.transport.close();
            until(() -> near.transport.protocol() == null, buffered.calls);
            assertTrue(buffered.calls.toString().matches("(get-1 updated )+get-1 eof "), buffered.calls.toString());
            assertArrayEquals(sent, buffered.received.toByteArray());
        });
    }

    @Test
    @Tag("R9")
    default void aBufferWithNoRoomIsReportedAndEndsTheConnection() throws Exception {
        withPair((near, far) -> {
            var reports = catchReports();
            SmallBuffers buffered = new SmallBuffers(0);
            near.transport.setProtocol(buffered);
            far.write("x");
            until(() -> buffered.cause != null, buffered.calls);
            assertInstanceOf(IllegalStateException.class, buffered.cause);
            assertEquals(List.of(buffered.cause), exceptionsOf(reports));
        });
    }

    @Test
    @Tag("R10")
    default void callbacksKeepTheirOwnContextWhoeverResumesThem() throws Exception {
        ContextVar<String> who = new ContextVar<>("who", "nobody");
        Set<String> seen = new TreeSet<>();
        Recorder recorder = new Recorder();
        recorder.on("made", () -> {
            who.set("the connection");
            recorder.transport.pauseReading();
        });
        List.of("data", "eof", "lost").forEach(event -> recorder.on(event, () -> seen.add(who.get())));
        withPair(recorder, new Recorder(), (near, far) -> {
            far.write("x");
            far.transport.close();
            createTask(() -> {
                who.set("another task");
                near.transport.resumeReading();
            });
            near.awaitLoss();
            assertEquals(Set.of("the connection"), seen);
            assertEquals("nobody", who.get());
        });
    }

    /** Receives into a buffer of a given size. */
    final class SmallBuffers implements BufferedProtocol {
        final StringBuilder calls = new StringBuilder();
        final ByteArrayOutputStream received = new ByteArrayOutputStream();
        final ByteBuffer buffer;
        Throwable cause;

        SmallBuffers(int size) {
            buffer = ByteBuffer.allocate(size);
        }

        @Override
        public ByteBuffer getBuffer(int sizeHint) {
            calls.append("get" + sizeHint + " ");
            return buffer.clear();
        }

        @Override
        public void bufferUpdated(int count) {
            calls.append("updated ");
            assertEquals(count, buffer.position());
            received.write(buffer.array(), 0, count);
        }

        @Override
        public boolean eofReceived() {
            calls.append("eof ");
            return false;
        }

        @Override
        public void connectionLost(Throwable cause) {
            this.cause = cause;
        }
    }
}
