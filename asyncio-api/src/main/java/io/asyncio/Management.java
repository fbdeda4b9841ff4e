package io.asyncio;

import io.asyncio.internal.diagnosis.Watchdog;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Loops;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** The {@link EventLoopsMXBean}. The watchdog registers it, as JMX takes too long to start for a short program. */
final class Management implements EventLoopsMXBean, Watchdog.Companion {
    @Override
    public List<LoopStatistics> getStatistics() {
        return loops().map(EventLoop::statistics).toList();
    }

    @Override
    public String dumpTasks() {
        return loops().map(loop -> loop.dumpTasks().toString()).collect(Collectors.joining("\n"));
    }

    private static Stream<EventLoop> loops() {
        return Loops.open().stream().map(CurrentLoop::of);
    }

    @Override
    public boolean start() {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, new ObjectName(NAME));
            return true;
        } catch (JMException taken) {
            // By a watchdog that is still ending, or by this library in another class loader.
            return false;
        }
    }

    @Override
    public void stop() {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(NAME));
        } catch (JMException failure) {
            Log.warn("Could not unregister " + NAME, failure);
        }
    }
}
