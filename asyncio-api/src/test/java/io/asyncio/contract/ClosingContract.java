package io.asyncio.contract;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.settle;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.WriteBufferLimits;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Closing and aborting. */
public interface ClosingContract extends Contract {
    @Test
    @Tag("X1")
    default void connectionLostFollowsCloseAheadOfLaterCallbacks() throws Exception {
        withPair((near, far) -> {
            settle();
            boolean[] lostFirst = {false};
            near.transport.close();
            getRunningLoop().callSoon(() -> lostFirst[0] = near.has("lost"));
            near.transport.close();
            assertTrue(near.transport.isClosing());
            near.assertEvents("made");

            assertNull(near.awaitLoss());
            assertTrue(lostFirst[0]);
            assertNull(far.awaitLoss());
            far.assertEvents("made eof lost");
        });
    }

    @Test
    @Tag("X2")
    default void closeFlushesFirstAndDeliversNoMoreInput() throws Exception {
        withPair((near, far) -> {
            byte[] sent = flood(near, far);
            near.transport.close();
            far.write("unwanted");
            settle();
            near.assertEvents("made pause");

            far.transport.resumeReading();
            assertNull(near.awaitLoss());
            assertNull(far.awaitLoss());
            near.assertEvents("made pause resume lost");
            assertArrayEquals(sent, far.bytes());
        });
    }

    @Test
    @Tag("X2")
    default void twoEndsThatCloseOnABacklogDoNotWaitForEachOther() throws Exception {
        withPair((near, far) -> {
            near.transport.pauseReading();
            flood(near, far);
            flood(far, near);
            near.transport.close();
            far.transport.close();
            near.awaitLoss();
            far.awaitLoss();
            assertEquals(0, near.size() + far.size());
        });
    }

    @Test
    @Tag("X2")
    default void aCloseThatCannotFlushSaysSo() throws Exception {
        withPair((near, far) -> {
            flood(near, far);
            near.transport.close();
            fixture().reset(far.transport);
            assertInstanceOf(IOException.class, near.awaitLoss());
        });
    }

    @Test
    @Tag("X3")
    default void abortStillSendsWhatTheKernelTakesAtOnce() throws Exception {
        withPair((near, far) -> {
            settle();
            near.write("bye");
            near.transport.abort();
            near.assertEvents("made");
            assertNull(near.awaitLoss());
            far.awaitLoss();
            assertEquals("bye", far.text());
            far.assertEvents(fixture().abortLooksOrderly() ? "made data eof lost" : "made data lost");
        });
    }

    @Test
    @Tag("X3")
    default void abortCutsAStuckCloseShortAndDropsTheBacklog() throws Exception {
        withPair((near, far) -> {
            byte[] sent = flood(near, far);
            near.transport.close();
            settle();
            near.transport.abort();
            assertEquals(0, near.transport.writeBufferSize());
            assertNull(near.awaitLoss());
            near.assertEvents("made pause lost");

            far.transport.resumeReading();
            far.awaitLoss();
            assertTrue(far.size() < sent.length);
            assertArrayEquals(Arrays.copyOf(sent, far.size()), far.bytes());
        });
    }

    @Test
    @Tag("X4")
    default void closingWithUnreadInputDoesNotCutOffTheReply() throws Exception {
        withPair(new Recorder().paused(), new Recorder(), (near, far) -> {
            far.write("a request that is never read");
            byte[] reply = flood(near, far);
            near.transport.close();
            far.transport.resumeReading();
            assertNull(far.awaitLoss());
            assertArrayEquals(reply, far.bytes());
        });
    }

    @Test
    @Tag("X4")
    default void aPeerThatIsStillSendingGetsTheReplyAndAnOrderlyEnd() throws Exception {
        withPair(new Recorder().paused(), new Recorder().paused(), (near, far) -> {
            far.write("the start of an upload");
            settle();
            near.write("no, thanks");
            near.transport.close();
            assertNull(near.awaitLoss());
            for (int i = 0; i < 2; i++) {
                far.write("more of it");
                settle();
            }
            far.transport.resumeReading();
            assertNull(far.awaitLoss());
            assertEquals("no, thanks", far.text());
        });
    }

    @Test
    @Tag("X4")
    default void aByteLongAfterTheCloseDoesNotCutTheReply() throws Exception {
        withPair(new Recorder(), new Recorder().paused(), (near, far) -> {
            byte[] reply = Steps.pattern(100);
            near.transport.write(reply);
            near.transport.close();
            assertNull(near.awaitLoss());
            for (int i = 0; i < 2; i++) {
                sleep(Duration.ofMillis(30));
                far.write("ping");
            }
            settle();
            far.transport.resumeReading();
            assertNull(far.awaitLoss());
            assertArrayEquals(reply, far.bytes());
        });
    }

    @Test
    @Tag("X5")
    default void theAddressesOutliveTheConnectionAndTheProtocolDoesNot() throws Exception {
        withPair((near, far) -> {
            near.transport.close();
            near.awaitLoss();
            far.awaitLoss();
            SocketAddress remote = near.transport.remoteAddress();
            assertNotNull(remote);
            assertEquals(far.transport.localAddress(), remote);
            assertEquals(far.transport.remoteAddress(), near.transport.localAddress());
            assertNull(near.transport.protocol());
        });
    }

    @Test
    @Tag("X6")
    default void closingInResumeWritingAndAbortingAfterwardsAreHarmless() throws Exception {
        withPair((near, far) -> {
            near.transport.setWriteBufferLimits(WriteBufferLimits.ofHigh(0));
            near.on("resume", near.transport::close);
            byte[] sent = flood(near, far);
            far.transport.resumeReading();
            assertNull(near.awaitLoss());
            near.transport.abort();
            far.awaitLoss();
            near.assertEvents("made pause resume lost");
            assertArrayEquals(sent, far.bytes());
        });
    }
}
