package io.asyncio;

import org.jspecify.annotations.Nullable;

/** A future that follows others of its loop, which keep it alive only while someone waits for it. */
abstract class Combination<T extends @Nullable Object> extends Dependent<T> implements Tether.Combinator {
    final Tether tether = new Tether(this, loop);
    private final @Nullable Task<?> caller = Task.currentOrNull();

    Combination(EventLoop loop) {
        super(loop);
    }

    @Override
    public final @Nullable Task<?> caller() {
        return caller;
    }

    @Override
    final void setWanted(boolean wanted) {
        tether.setTight(wanted);
    }
}
