package io.asyncio;

/**
 * A loop's figures at about one moment, from {@link EventLoop#statistics}.
 *
 * @param loop the loop's name
 * @param taskMode what kind of thread a task is: {@code mounted}, {@code virtual} or {@code platform}
 * @param tasks the tasks that are not done
 * @param timers the timers that are set, those of sleeps and timeouts included
 * @param connections the open transports
 * @param unsentBytes the output that the kernel would not take yet
 * @param lagNanos how long a callback from another thread waits for its turn. Each poll sends one, and reads the wait of
 *     the last, or its wait so far if that is longer; so the first poll gives 0.
 */
public record LoopStatistics(
        String loop, String taskMode, int tasks, int timers, int connections, long unsentBytes, long lagNanos) {}
