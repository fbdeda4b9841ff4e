package io.asyncio;

import org.jspecify.annotations.Nullable;

/** Takes on another future's outcome, but keeps its own cancellation from it. */
final class Shield<T extends @Nullable Object> extends Future<T> {
    private Shield(EventLoop loop) {
        super(loop);
    }

    static <T extends @Nullable Object> Future<T> around(Future<T> inner) {
        if (inner.isDone()) {
            return inner;
        }
        Shield<T> outer = new Shield<>(inner.loop);
        Waiter relay = Waiter.running(Task.currentOrNull(), () -> {
            // A failure that comes after the cancellation stays unretrieved, and so is reported.
            if (!outer.isDone()) {
                outer.copyFrom(inner);
            }
        });
        inner.addWaiter(relay);
        outer.addWaiter(Waiter.running(null, () -> inner.removeWaiter(relay)));
        return outer;
    }

    @Override
    String subject() {
        return "shield";
    }
}
