package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * Something that a task can await: a {@link Future}, or a lambda that stands for Python's coroutine object.
 *
 * @param <T> its result
 */
@FunctionalInterface
public interface Awaitable<T extends @Nullable Object> extends Body<T, Exception>, Action {}
