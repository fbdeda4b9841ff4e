package io.asyncio.diagnosis;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.EventLoop;
import io.asyncio.net.Server;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Virtual;
import org.junit.jupiter.api.Test;

final class StatisticsTest {
    @Test
    void tasksAndTimersAreCounted() throws Exception {
        Virtual.run(() -> {
            createTask(() -> sleep(ofHours(1)));
            getRunningLoop().callLater(ofHours(1), () -> {});
            sleep(ofSeconds(1));
            assertEquals(2, getRunningLoop().statistics().tasks());
            assertEquals(2, getRunningLoop().statistics().timers());
        });
    }

    @Test
    void connectionsAndTheirBacklogRiseAndFall() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            Server server = Streams.startServer((reader, writer) -> sleep(ofHours(1)), "127.0.0.1", 0);
            StreamPair client = Streams.openConnection("127.0.0.1", server.port());
            client.writer().write(new byte[8 << 20]);
            sleep(ofSeconds(1));
            assertEquals(2, loop.statistics().connections());
            assertTrue(loop.statistics().unsentBytes() > 4 << 20);
            assertEquals(
                    client.writer().transport().writeBufferSize(),
                    loop.statistics().unsentBytes());

            client.writer().transport().abort();
            server.abortClients();
            sleep(ofSeconds(1));
            assertEquals(0, loop.statistics().connections());
            assertEquals(0, loop.statistics().unsentBytes());
        });
    }

    @Test
    void lagIsAtLeastTheTimeThatTheLoopHasBeenHeldSinceTheLastPoll() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            assertEquals(0, loop.statistics().lagNanos());
            long polled = System.nanoTime();
            loop.dumpTasks();
            long held = System.nanoTime() - polled;
            assertTrue(loop.statistics().lagNanos() >= held, "while the probe waits");
            sleep(ofSeconds(1));
            assertTrue(loop.statistics().lagNanos() >= held, "once it has run");
        });
    }
}
