package io.asyncio.netty.reactor;

import static java.util.Objects.requireNonNull;

import io.asyncio.Action;
import io.asyncio.AsyncSequence;
import io.asyncio.Asyncio;
import io.asyncio.Awaitable;
import io.asyncio.Context;
import io.asyncio.ContextVar;
import io.asyncio.EventLoop;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.internal.loop.AttachedDriver;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Joins straight-line code to Reactor. Cancellation and demand pass both ways. The subscriber's Reactor context reaches
 * whatever its task and that task's children await, and becomes their thread-locals where context-propagation is set up.
 *
 * <p>A task runs on the loop of the thread that subscribes. Subscribers on other threads share one daemon loop.
 */
public final class ReactorBridge {
    private static final ContextVar<ContextView> OF_SUBSCRIBER =
            new ContextVar<>("Reactor's context", reactor.util.context.Context.empty());

    private ReactorBridge() {}

    /** Runs {@code body} as a task for each subscriber. A null result is an empty {@code Mono}. */
    public static <T> Mono<T> mono(Awaitable<? extends @Nullable T> body) {
        requireNonNull(body, "body");
        return subscribersContext().flatMap(context -> {
            EventLoop loop = loop();
            return Mono.<T>fromFuture(context.run(() -> Asyncio.runCoroutineThreadsafe(body, loop)));
        });
    }

    /** As {@link #mono(Awaitable)}, for a body with no value. */
    public static Mono<Void> mono(Action body) {
        requireNonNull(body, "body");
        return ReactorBridge.<Boolean>mono(() -> {
                    body.run();
                    return true;
                })
                .then();
    }

    /** Runs {@code sequence} as a task for each subscriber, no faster than that asks. */
    public static <T> Flux<T> flux(AsyncSequence<T> sequence) {
        requireNonNull(sequence, "sequence");
        return subscribersContext().flatMapMany(context -> {
            Flow.Publisher<T> items = sequence.toPublisher(loop());
            return JdkFlowAdapter.<T>flowPublisherToFlux(subscriber -> context.run(() -> items.subscribe(subscriber)));
        });
    }

    /**
     * Subscribes, and suspends until {@code mono} gives its value, or null if it is empty, or throws its error. Cancelling
     * the task cancels the subscription.
     */
    public static <T> @Nullable T await(Mono<T> mono) throws Exception {
        TaskThread.require("ReactorBridge.await");
        return Asyncio.await(
                mono.contextCapture().contextWrite(OF_SUBSCRIBER.get()).toFuture());
    }

    /**
     * Subscribes each time it is consumed, and asks for items as they are taken. Stopping early cancels. If the publisher is
     * on another thread, follow this with a {@code buffer}, or each item costs a round trip between the threads.
     */
    public static <T> AsyncSequence<T> sequence(Publisher<T> publisher) {
        Flux<T> items = Flux.from(publisher).contextCapture();
        return AsyncSequence.from((Flow.Publisher<T>)
                subscriber -> JdkFlowAdapter.publisherToFlowPublisher(items.contextWrite(OF_SUBSCRIBER.get()))
                        .subscribe(subscriber));
    }

    /** Reactor runs {@code handle} with the thread-locals that its context stands for. */
    private static Mono<Context> subscribersContext() {
        return Mono.just(true).handle((unused, sink) -> {
            Context context = Context.copyCurrent();
            context.run(() -> {
                OF_SUBSCRIBER.set(sink.contextView());
            });
            sink.next(context);
        });
    }

    private static EventLoop loop() {
        return Scheduler.running() != null
                ? Asyncio.getRunningLoop()
                : AttachedDriver.hostOfThisThread() != null ? NettyLoop.current() : NettyLoop.attach(Shared.HOST);
    }

    @SuppressWarnings("deprecation") // The one group that Netty 4.1 and 4.2 share.
    private static final class Shared {
        static final io.netty.channel.EventLoop HOST =
                new NioEventLoopGroup(1, new DefaultThreadFactory("asyncio-reactor", true)).next();
    }
}
