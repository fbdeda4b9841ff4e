package io.asyncio.contract;

import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.until;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The write buffer and its marks. */
public interface FlowControlContract extends Contract {
    WriteBufferLimits UNLIMITED = WriteBufferLimits.ofHigh(Long.MAX_VALUE / 2);

    @Test
    @Tag("W2")
    default void writingPausesInsideTheWriteThatPassesTheHighMark() throws Exception {
        withPair((near, far) -> {
            Transport transport = near.transport;
            transport.setWriteBufferLimits(UNLIMITED);
            flood(near, far);
            long backlog = transport.writeBufferSize();
            transport.setWriteBufferLimits(new WriteBufferLimits(1000, backlog + 10));

            for (int i = 0; i < 10; i++) {
                near.write("x");
            }
            assertEquals(backlog + 10, transport.writeBufferSize());
            near.assertEvents("made");
            near.write("x");
            near.assertEvents("made pause");
            near.write("x");
            near.assertEvents("made pause");

            near.on("resume", () -> assertTrue(transport.writeBufferSize() <= 1000));
            far.transport.resumeReading();
            far.awaitSize(fixture().floodSize() + 12);
            near.awaitEvent("resume");
            until(() -> transport.writeBufferSize() == 0, near);
            near.assertEvents("made pause resume");
        });
    }

    @Test
    @Tag("W2")
    default void aProducerThatWritesOnEachResumeSendsEverything() throws Exception {
        withPair((near, far) -> {
            byte[] all = pattern(fixture().floodSize());
            int[] next = {0};
            boolean[] paused = {false};
            Runnable produce = () -> {
                paused[0] = false;
                while (!paused[0] && next[0] < all.length) {
                    near.transport.write(all, next[0], 1024);
                    next[0] += 1024;
                    assertTrue(near.transport.writeBufferSize() <= 4096 + 1024);
                }
            };
            near.transport.setWriteBufferLimits(WriteBufferLimits.ofHigh(4096));
            near.on("pause", () -> paused[0] = true).on("resume", produce::run);
            produce.run();
            far.awaitSize(all.length);
            assertArrayEquals(all, far.bytes());
            assertTrue(near.has("resume"));
        });
    }

    @Test
    @Tag("W3")
    default void aMissingMarkFollowsFromTheOther() throws Exception {
        assertEquals(new WriteBufferLimits(25, 100), WriteBufferLimits.ofHigh(100));
        assertEquals(new WriteBufferLimits(100, 400), WriteBufferLimits.ofLow(100));
        assertThrows(IllegalArgumentException.class, () -> new WriteBufferLimits(2, 1));
        assertThrows(IllegalArgumentException.class, () -> WriteBufferLimits.ofHigh(-1));
        withPair((near, far) -> {
            long high = near.transport.sslSession() == null ? 64 * 1024 : 512 * 1024;
            assertEquals(new WriteBufferLimits(high / 4, high), near.transport.writeBufferLimits());
        });
    }

    @Test
    @Tag("W3")
    default void aHighMarkOfZeroResumesOnlyWhenNothingIsLeft() throws Exception {
        withPair((near, far) -> {
            near.transport.setWriteBufferLimits(WriteBufferLimits.ofHigh(0));
            near.on("resume", () -> assertEquals(0, near.transport.writeBufferSize()));
            flood(near, far);
            near.assertEvents("made pause");
            far.transport.resumeReading();
            near.awaitEvent("resume");
        });
    }

    @Test
    @Tag("W4")
    default void loweringTheMarksPausesAtOnceAndRaisingThemResumesLater() throws Exception {
        withPair((near, far) -> {
            near.transport.setWriteBufferLimits(UNLIMITED);
            flood(near, far);
            near.transport.setWriteBufferLimits(WriteBufferLimits.DEFAULT);
            near.assertEvents("made pause");

            near.transport.setWriteBufferLimits(UNLIMITED);
            near.assertEvents("made pause");
            near.awaitEvent("resume");
        });
    }

    @Test
    default void twoEndsThatBothFloodGetAllOfEachOther() throws Exception {
        withPair((near, far) -> {
            byte[] out = pattern(fixture().floodSize());
            byte[] in = Arrays.copyOfRange(out, 1, out.length);
            near.transport.write(out);
            far.transport.write(in);
            far.awaitSize(out.length);
            near.awaitSize(in.length);
            assertArrayEquals(out, far.bytes());
            assertArrayEquals(in, near.bytes());
        });
    }
}
