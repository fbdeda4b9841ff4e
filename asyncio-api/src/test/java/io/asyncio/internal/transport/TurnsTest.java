package io.asyncio.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Turns are timed by the real clock, so this supplies the times itself. */
final class TurnsTest {
    private static final int TICK_MILLIS = 50;

    private final Turns turns = new Turns();
    private final List<Woken> woken = new ArrayList<>();
    private int millis;

    private record Woken(int reader, int millis) {}

    private final class Client extends Turns.Reader {
        private final int number;
        private boolean waiting;

        Client(int number) {
            this.number = number;
        }

        @Override
        void wake() {
            woken.add(new Woken(number, millis));
        }

        /** As at a read or a tick. Returns whether it must wait. */
        boolean asks() {
            movedAt = MILLISECONDS.toNanos(millis);
            waiting = turns.mustWait(this, waiting, movedAt);
            return waiting;
        }

        void finishes() {
            turns.leave(this, MILLISECONDS.toNanos(millis));
        }
    }

    /** They have asked in order, so the first has the turn. */
    private List<Client> queueOf(int count) {
        List<Client> clients = IntStream.range(0, count).mapToObj(Client::new).toList();
        clients.forEach(Client::asks);
        return clients;
    }

    private List<Integer> wokenReaders() {
        return woken.stream().map(Woken::reader).toList();
    }

    /** All ask at every tick, the last first. */
    private void assertTurnsOfFour(int backlog, int bytesPerTick, int shortestMillis, int longestMillis) {
        List<Client> clients = queueOf(4);
        for (int served = 0; millis <= 5000; millis += TICK_MILLIS) {
            Client holder = clients.get(woken.get(woken.size() - 1).reader);
            holder.progress = holder.progress + bytesPerTick + (served < woken.size() ? backlog : 0);
            served = woken.size();
            for (int index = 3; index >= 0; index--) {
                clients.get(index).asks();
            }
        }
        assertEquals(List.of(0, 1, 2, 3, 0), wokenReaders().subList(0, 5));
        for (int i = 1; i < woken.size(); i++) {
            int length = woken.get(i).millis - woken.get(i - 1).millis;
            assertTrue(length >= shortestMillis && length <= longestMillis, woken.toString());
        }
    }

    @Test
    void aFastReaderHasASecondAndThenTheLongestWaiterHasItsTurn() {
        assertTurnsOfFour(0, 1 << 20, 1000, 1150);
    }

    @Test
    void aTrickleKeepsTheOthersWaitingForATenthOfThat() {
        assertTurnsOfFour(0, 1000, 100, 150);
    }

    @Test
    void aTurnThatTookInABacklogIsNotCutShort() {
        assertTurnsOfFour(1 << 20, 1000, 1000, 1150);
    }

    @Test
    void aFinishedTurnPassesToAWaiterBeforeTheNextRequest() {
        List<Client> clients = queueOf(2);
        clients.get(0).finishes();
        assertTrue(clients.get(0).asks(), "with its next request");
        assertFalse(clients.get(1).asks());
        clients.get(1).finishes();
        assertEquals(List.of(0, 1, 0), wokenReaders());
    }

    @Test
    void turnsThatFinishBetweenTwoTicksLetNobodyElseRead() {
        List<Client> clients = queueOf(10);
        clients.subList(0, 3).forEach(Client::finishes);
        assertEquals(
                List.of(clients.get(3)),
                clients.stream().skip(3).filter(client -> !client.asks()).toList());
    }

    @Test
    void aTurnThatTookInABacklogOutlastsARoundTripButNotALongSilence() {
        List<Client> clients = queueOf(2);
        clients.get(0).progress = 1 << 20;
        millis = 150;
        assertTrue(clients.get(1).asks());
        millis = 250;
        assertFalse(clients.get(1).asks());
    }

    @Test
    void afterTwoLongSilencesAShortOneEndsATurn() {
        List<Client> clients = queueOf(10);
        List<Integer> wokenSoFar = new ArrayList<>();
        for (millis = 110; millis <= 550; millis += 110) {
            woken.forEach(each -> clients.get(each.reader).progress = 1 << 20);
            clients.get(9).asks();
            wokenSoFar.add(woken.size());
        }
        assertEquals(List.of(1, 3, 3, 7, 10), wokenSoFar);
    }

    @Test
    void oneThatComesBackFromASilenceKeepsTheBatchesSmall() {
        List<Client> clients = queueOf(10);
        millis = 100;
        clients.get(9).asks();
        assertTrue(clients.get(0).asks());
        millis = 200;
        clients.get(9).asks();
        assertEquals(List.of(0, 1, 2, 3, 4), wokenReaders());
    }

    @Test
    void oneThatStoppedWaitingIsPassedOver() {
        List<Client> clients = queueOf(3);
        turns.stopWaiting(clients.get(1));
        clients.get(0).finishes();
        assertEquals(List.of(0, 2), wokenReaders());
    }

    @Test
    void aThousandSilentWaitersTakeASecondAndAreWokenInGrowingBatches() {
        List<Client> clients = queueOf(1023);
        List<Integer> wokenSoFar = new ArrayList<>();
        for (millis = 100; millis < 1000; millis += 100) {
            clients.stream().filter(client -> client.waiting).forEach(Client::asks);
            wokenSoFar.add(woken.size());
        }
        assertEquals(List.of(3, 7, 15, 31, 63, 127, 255, 511, 1023), wokenSoFar);
    }
}
