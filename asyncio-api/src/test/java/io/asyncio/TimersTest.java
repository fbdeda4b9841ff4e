package io.asyncio;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Asyncio.withTimeoutAt;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Comparator.comparing;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

final class TimersTest {
    private static final Duration LONGEST = Duration.ofSeconds(Long.MAX_VALUE, 999_999_999);
    private static final Duration MOST_NEGATIVE = Duration.ofSeconds(Long.MIN_VALUE);

    @Test
    void timersFireByDeadlineThenByAgeWhicheverAreCancelled() throws Exception {
        Virtual.run(() -> {
            Random random = new Random(1);
            List<TimerHandle> handles = new ArrayList<>();
            List<TimerHandle> fired = new ArrayList<>();
            for (int i = 0; i < 10_000; i++) {
                int index = i;
                handles.add(
                        getRunningLoop().callLater(ofMillis(random.nextInt(100)), () -> fired.add(handles.get(index))));
                if (random.nextBoolean()) {
                    handles.get(random.nextInt(handles.size())).cancel();
                }
            }

            sleep(ofSeconds(1));

            assertEquals(
                    handles.stream()
                            .filter(handle -> !handle.isCancelled())
                            .sorted(comparing(TimerHandle::when))
                            .toList(),
                    fired);
        });
    }

    @Test
    void cancelledTimersDoNotPileUpBehindALiveOne() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            loop.callLater(ofSeconds(1), () -> {});

            loop.callLater(ofDays(1), () -> {}).cancel();
            withTimeout(ofDays(1), () -> sleep(ZERO));
            waitAll(List.of(createTask(() -> 1)), ofDays(1));
            Asyncio.asCompleted(List.of(createTask(() -> 1)), ofDays(1))
                    .iterator()
                    .next()
                    .await();
            Task<?> sleeper = createTask(() -> sleep(ofDays(1)));
            sleep(ZERO);
            sleeper.cancel();
            waitAll(List.of(sleeper));

            assertEquals(1, loop.scheduler().timerCount());
        });
    }

    @Test
    void theLongestDelayNeverComes() throws Exception {
        Virtual.run(() -> {
            sleep(ofSeconds(1));
            Task<?> sleeper = createTask(() -> sleep(LONGEST));
            Future<Boolean> fired = getRunningLoop().createFuture();
            getRunningLoop().callLater(LONGEST, () -> fired.setResult(true));

            withTimeout(LONGEST, () -> sleep(ofDays(36_500)));
            waitFor(() -> sleep(ofDays(1)), LONGEST);

            assertFalse(sleeper.isDone() || fired.isDone());
        });
    }

    @Test
    void theMostNegativeDelayIsDueAtOnce() throws Exception {
        Virtual.run(() -> {
            Future<Boolean> fired = getRunningLoop().createFuture();
            getRunningLoop().callLater(MOST_NEGATIVE, () -> fired.setResult(true));

            assertTrue(fired.await());
            sleep(MOST_NEGATIVE);
            assertThrows(TimeoutException.class, () -> withTimeout(MOST_NEGATIVE, Checks::hang));
            assertThrows(TimeoutException.class, () -> waitFor(Checks::hang, MOST_NEGATIVE));
            assertEquals(0, Virtual.millis());
        });
    }

    @Test
    void timeArithmeticStopsAtTheEndsOfTheRange() {
        LoopTime last = new LoopTime(5).plus(LONGEST);
        LoopTime first = new LoopTime(-5).plus(MOST_NEGATIVE);

        assertEquals(List.of(Long.MIN_VALUE, Long.MAX_VALUE), List.of(first.nanos(), last.nanos()));
        assertTrue(first.isBefore(last));
        assertEquals(584, last.since(first).toDays() / 365);
    }

    @Test
    void aTimeoutNamesTheTaskAndTheDelay() throws Exception {
        Virtual.run(() -> {
            TimeoutException expiry = assertFails(
                    TimeoutException.class, () -> withTimeout(ofSeconds(5), Checks::hang), "'main'", "PT5S");

            assertInstanceOf(CancelledError.class, expiry.getCause());
        });
    }

    @Test
    void aDeadlineIsSharedByTheCallsUnderIt() throws Exception {
        Virtual.run(() -> {
            LoopTime deadline = getRunningLoop().time().plus(ofMillis(50));

            withTimeoutAt(deadline, () -> sleep(ofMillis(30)));
            assertThrows(TimeoutException.class, () -> withTimeoutAt(deadline, () -> sleep(ofMillis(30))));

            assertEquals(50, Virtual.millis());
        });
    }
}
