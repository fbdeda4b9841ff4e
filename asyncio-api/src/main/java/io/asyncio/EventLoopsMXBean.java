package io.asyncio;

import java.util.List;

/**
 * The open loops of this process, for JMX clients such as JConsole. It is registered with the platform's server from a
 * second after the first loop opens until the last one closes.
 */
public interface EventLoopsMXBean {
    /** Its object name. */
    String NAME = "io.asyncio:type=EventLoops";

    /** Each loop's {@link EventLoop#statistics}. */
    List<LoopStatistics> getStatistics();

    /** Each loop's {@link EventLoop#dumpTasks}, as text. */
    String dumpTasks();
}
