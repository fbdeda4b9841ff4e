package io.asyncio;

/** A callback, or a coroutine that returns nothing. It may suspend only when it is run as a task. */
@FunctionalInterface
public interface Action extends VoidBody<Exception> {}
