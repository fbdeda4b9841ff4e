package io.asyncio;

import org.jspecify.annotations.Nullable;

/** Takes on another future's outcome, but keeps its own cancellation from it. */
final class Shield<T extends @Nullable Object> extends Combination<T> {
    private final Future<T> inner;

    private Shield(Future<T> inner) {
        super(inner.loop);
        this.inner = inner;
    }

    static <T extends @Nullable Object> Future<T> around(Future<T> inner) {
        if (inner.isDone()) {
            return inner;
        }
        Shield<T> outer = new Shield<>(inner);
        outer.tether.tie(inner);
        return outer;
    }

    @Override
    public void partDone(Future<?> part) {
        if (!isDone()) {
            copyFrom(inner);
        }
    }

    @Override
    void settled() {
        inner.orphaned = true;
        tether.untie();
    }

    @Override
    String subject() {
        return "shield";
    }
}
