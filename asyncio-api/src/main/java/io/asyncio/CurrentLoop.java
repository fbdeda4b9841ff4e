package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.provider.LoopProvider;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the loop that the caller means. */
final class CurrentLoop {
    private static final ThreadLocal<@Nullable EventLoop> CHOSEN = new ThreadLocal<>();

    private static volatile @Nullable LoopProvider provider;

    private CurrentLoop() {}

    static @Nullable EventLoop runningOrNull() {
        Scheduler scheduler = Scheduler.running();
        return scheduler == null ? null : of(scheduler);
    }

    static EventLoop of(Scheduler scheduler) {
        return requireNonNull(scheduler.owner().as(EventLoop.class));
    }

    static EventLoop running() {
        EventLoop loop = runningOrNull();
        if (loop == null) {
            throw new IllegalStateException("No event loop is running on " + Thread.currentThread()
                    + ". Wrap the code in Asyncio.run(() -> ...); from another thread use loop.callSoonThreadsafe;"
                    + " in a Netty handler call NettyLoop.attach(ctx.channel().eventLoop()) first");
        }
        return loop;
    }

    static EventLoop get() {
        EventLoop chosen = CHOSEN.get();
        return chosen == null || runningOrNull() != null ? running() : chosen;
    }

    static void choose(@Nullable EventLoop loop) {
        CHOSEN.set(loop);
    }

    @SuppressWarnings("ReferenceEquality")
    static void forget(EventLoop loop) {
        if (CHOSEN.get() == loop) {
            CHOSEN.remove();
        }
    }

    static void checkNoneRuns(String call) {
        EventLoop running = runningOrNull();
        if (running != null) {
            throw new IllegalStateException(call + " cannot be called inside " + running + ", which it would block."
                    + " In a task, call or await the code directly; in a callback, use createTask");
        }
    }

    static EventLoop create() {
        // Kept, since a search opens every jar.
        provider = provider != null ? provider : findProvider();
        return provider.newLoop(EventLoop.class);
    }

    private static LoopProvider findProvider() {
        return ServiceLoader.load(LoopProvider.class, CurrentLoop.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("There is no event loop implementation: add the dependency"
                        + " io.asyncio:asyncio-netty, or in a test use new Runner(VirtualLoop::new)"));
    }
}
