package io.asyncio.netty.micrometer;

import io.asyncio.EventLoop;
import io.asyncio.LoopStatistics;
import io.asyncio.internal.scheduler.Loops;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Gauges over every open loop, those that are attached later included: {@code asyncio.loops}, and the sums
 * {@code asyncio.tasks}, {@code asyncio.timers}, {@code asyncio.connections} and {@code asyncio.unsent}.
 * {@code asyncio.lag} is that of the slowest loop. {@link LoopStatistics} says what each means.
 */
public final class AsyncioMetrics implements MeterBinder {
    /** A binder, which in Spring Boot needs only to be a bean. */
    public AsyncioMetrics() {}

    @Override
    public void bindTo(MeterRegistry registry) {
        sum("loops", "Open event loops", loop -> 1).register(registry);
        sum("tasks", "Tasks that are not done", LoopStatistics::tasks).register(registry);
        sum("timers", "Timers that are set", LoopStatistics::timers).register(registry);
        sum("connections", "Open transports", LoopStatistics::connections).register(registry);
        sum("unsent", "Output that the kernel would not take yet", LoopStatistics::unsentBytes)
                .baseUnit("bytes")
                .register(registry);
        TimeGauge.builder(
                        "asyncio.lag",
                        () -> loops().mapToLong(LoopStatistics::lagNanos).max().orElse(0),
                        TimeUnit.NANOSECONDS)
                .description("How long a callback waits for the slowest loop")
                .register(registry);
    }

    private static Gauge.Builder<Supplier<Long>> sum(
            String name, String description, ToLongFunction<LoopStatistics> figure) {
        return Gauge.builder("asyncio." + name, () -> loops().mapToLong(figure).sum())
                .description(description);
    }

    private static Stream<LoopStatistics> loops() {
        return Loops.open().stream()
                .map(scheduler -> scheduler.owner().as(EventLoop.class))
                .filter(Objects::nonNull)
                .map(EventLoop::statistics);
    }
}
