package io.asyncio.internal.provider;

/** The service behind {@code Asyncio.newEventLoop}. */
public interface LoopProvider {
    /** Makes a loop, and returns it as the {@code kind} that the caller names: this package lies below that type. */
    <L> L newLoop(Class<L> kind);
}
