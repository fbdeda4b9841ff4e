package io.asyncio.internal.log;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A task's name, spelled out only if someone reads it.
 *
 * @param given the name that it was given, if any
 * @param serial its number among all tasks
 */
public record TaskName(@Nullable String given, long serial) implements Serializable {
    /** The task as the subject of a message. */
    public String subject() {
        return "Task '" + this + "'";
    }

    @Override
    public String toString() {
        return given != null ? given : "Task-" + serial;
    }
}
