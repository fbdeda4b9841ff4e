package io.asyncio.internal.runtime;

import java.util.concurrent.Executor;

/** The service behind {@code Asyncio.newEventLoop}. */
public interface LoopProvider {
    /** Returns a new {@code EventLoop}, a type that this package lies below and cannot name. */
    Executor newLoop();
}
