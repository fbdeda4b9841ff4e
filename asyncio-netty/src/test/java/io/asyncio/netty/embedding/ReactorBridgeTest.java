package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Task;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.micrometer.AsyncioMetrics;
import io.asyncio.netty.reactor.ReactorBridge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@Tag("embedding")
final class ReactorBridgeTest {
    @Test
    void aMonoRunsOnTheSubscribersLoopAndPassesReactorsContextOn() throws Exception {
        try (Host host = Host.start()) {
            Mono<String> user = Mono.deferContextual(context -> Mono.just(context.get("user")));
            Mono<List<Object>> page = ReactorBridge.mono(() -> List.of(
                    NettyLoop.running().netty(),
                    await(createTask(() -> ReactorBridge.await(user))),
                    ReactorBridge.sequence(user).toList()));
            assertEquals(
                    List.of(host.netty(), "ann", List.of("ann")),
                    page.subscribeOn(Schedulers.fromExecutor(host.netty()))
                            .contextWrite(context -> context.put("user", "ann"))
                            .block());
        }
    }

    @Test
    void emptinessAndFailuresPassUnchanged() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                assertNull(ReactorBridge.await(ReactorBridge.mono(() -> sleep(Duration.ZERO))));
                IOException failure = new IOException("down");
                Mono<String> failing = ReactorBridge.<String>mono(() -> {
                    throw failure;
                });
                assertSame(failure, assertThrows(IOException.class, () -> ReactorBridge.await(failing)));
            });
        }
    }

    @Test
    void cancellationPassesBothWays() throws Exception {
        CompletableFuture<Boolean> subscribed = new CompletableFuture<>();
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        Mono<Object> upstream =
                Mono.never().doOnSubscribe(s -> subscribed.complete(true)).doOnCancel(() -> cancelled.complete(true));
        try (Host host = Host.start()) {
            host.run(() -> {
                var subscription =
                        ReactorBridge.mono(() -> ReactorBridge.await(upstream)).subscribe();
                await(subscribed);
                subscription.dispose();
                assertTrue(await(cancelled));
            });
        }
    }

    @Test
    void demandPassesBothWays() throws Exception {
        AtomicInteger made = new AtomicInteger();
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        Flux<Integer> endless = Flux.<Integer>generate(sink -> sink.next(made.getAndIncrement()))
                .doOnCancel(() -> cancelled.complete(true));
        try (Host host = Host.start()) {
            host.run(() -> {
                Flux<Integer> relayed = ReactorBridge.flux(ReactorBridge.sequence(endless));
                assertEquals(
                        List.of(0, 1, 2), ReactorBridge.await(relayed.take(3).collectList()));
                await(cancelled);
                assertTrue(made.get() < 1000, made + " were made");
            });
        }
    }

    @Test
    void blockingInATaskFailsAtOnce() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                assertThrows(IllegalStateException.class, () -> Mono.never().block());
                assertEquals(1, toThread(() -> Mono.just(1).hide().block()));
            });
        }
    }

    @Test
    void metricsCoverALoopThatIsAttachedLater() throws Exception {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        new AsyncioMetrics().bindTo(registry);
        try (Host host = Host.start()) {
            host.run(() -> {
                double before = registry.get("asyncio.tasks").gauge().value();
                Task<?> another = createTask(() -> sleep(Duration.ofHours(1)));
                assertEquals(before + 1, registry.get("asyncio.tasks").gauge().value());
                assertTrue(registry.get("asyncio.loops").gauge().value() >= 1);
                another.cancel();
            });
        }
    }
}
