package io.asyncio;

import org.jspecify.annotations.Nullable;

/** A future that takes its outcome from others, which may live far longer, and must then not keep it. */
abstract class Dependent<T extends @Nullable Object> extends Future<T> {
    Dependent(EventLoop loop) {
        super(loop);
    }

    /** It has got its first waiter, or lost its last while it is pending. */
    abstract void setWanted(boolean wanted);

    /** It has its outcome, from wherever, and its waiters are woken next. This must need no memory. */
    abstract void settled();
}
