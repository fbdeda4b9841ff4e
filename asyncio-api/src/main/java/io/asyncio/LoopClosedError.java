package io.asyncio;

/** Unwinds a task whose loop is closing. Not a cancellation, which code may catch in order to wait again. */
final class LoopClosedError extends Error {
    LoopClosedError(Task<?> task) {
        super(task.loop() + " was closed while task '" + task.name() + "' was suspended; it cannot suspend again");
    }
}
