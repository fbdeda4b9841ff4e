package io.asyncio;

import org.jspecify.annotations.Nullable;

/** Takes on another future's outcome, but keeps its own cancellation from it. */
final class Shield<T extends @Nullable Object> extends Dependent<T> implements Tether.Combinator {
    private final Future<T> inner;
    private final Tether tether = new Tether(this, loop);
    private final @Nullable Task<?> caller = Task.currentOrNull();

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
    public @Nullable Task<?> caller() {
        return caller;
    }

    @Override
    void setWanted(boolean wanted) {
        tether.setTight(wanted);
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
