package io.asyncio.internal.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Turns are timed by the real clock, so this supplies the times itself. */
final class TurnsTest {
    private static final int TICK_MILLIS = 50;

    private record Turn(int reader, int began) {}

    /** All ask at every tick, at first in order and then the last first. */
    private static List<Turn> turnsOfFour(int backlog, int bytesPerTick) {
        Turns turns = new Turns();
        List<Turns.Reader> readers = Stream.generate(Turns.Reader::new).limit(4).toList();
        long[] received = new long[4];
        boolean[] waiting = new boolean[4];
        boolean[] fresh = new boolean[4];
        List<Turn> begun = new ArrayList<>();
        for (int time = 0; time <= 5000; time += TICK_MILLIS) {
            long now = TimeUnit.MILLISECONDS.toNanos(time);
            readers.forEach(reader -> reader.movedAt = now);
            for (int place = 0; place < 4; place++) {
                int index = time == 0 ? place : 3 - place;
                Turns.Reader reader = readers.get(index);
                boolean waited = waiting[index];
                received[index] += waited ? 0 : bytesPerTick + (fresh[index] ? backlog : 0);
                reader.progress = received[index];
                waiting[index] = turns.mustWait(reader, waited, now + place);
                fresh[index] = !waiting[index] && (waited || time == 0);
                if (fresh[index]) {
                    begun.add(new Turn(index, time));
                }
            }
        }
        return begun;
    }

    private static void assertInOrder(List<Turn> turns, int shortestMillis, int longestMillis) {
        assertEquals(
                List.of(0, 1, 2, 3, 0),
                turns.stream().limit(5).map(Turn::reader).toList());
        for (int i = 1; i < turns.size(); i++) {
            int length = turns.get(i).began - turns.get(i - 1).began;
            assertTrue(length >= shortestMillis && length <= longestMillis, turns.toString());
        }
    }

    @Test
    void aFastReaderHasASecondAndThenTheLongestWaiterHasItsTurn() {
        assertInOrder(turnsOfFour(0, 1 << 20), 1000, 1150);
    }

    @Test
    void aTrickleKeepsTheOthersWaitingForATenthOfThat() {
        assertInOrder(turnsOfFour(0, 1000), 100, 150);
    }

    @Test
    void aTurnThatTookInABacklogIsNotCutShort() {
        assertInOrder(turnsOfFour(1 << 20, 1000), 1000, 1150);
    }

    @Test
    void aFinishedTurnPassesToAWaiterBeforeTheNextRequest() {
        Turns turns = new Turns();
        Turns.Reader busy = new Turns.Reader();
        Turns.Reader waiter = new Turns.Reader();
        busy.movedAt = 0;
        waiter.movedAt = 0;
        assertFalse(turns.mustWait(busy, false, 1));
        assertTrue(turns.mustWait(waiter, false, 2));
        assertSame(waiter, turns.leave(busy, 3));
        assertTrue(turns.mustWait(busy, false, 3), "with its next request");
        assertFalse(turns.mustWait(waiter, true, 4));
        assertTrue(turns.mustWait(busy, true, 5));
        assertSame(busy, turns.leave(waiter, 6));
    }
}
