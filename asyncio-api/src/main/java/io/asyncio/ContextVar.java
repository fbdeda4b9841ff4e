package io.asyncio;

import io.asyncio.internal.scheduler.Variables;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A variable with a value for each {@link Context}. Unlike a {@code ThreadLocal}, its value follows the work into child
 * tasks, callbacks and {@code toThread}. Declare it in a static field.
 *
 * @param <T> its value
 */
public final class ContextVar<T extends @Nullable Object> {
    private static final Object UNSET = new Object();

    private final String name;
    private final @Nullable Object defaultValue;

    /** A variable with no default. */
    public ContextVar(String name) {
        this.name = name;
        this.defaultValue = UNSET;
    }

    /** A variable that has {@code defaultValue} wherever it is not set. */
    public ContextVar(String name, T defaultValue) {
        this.name = name;
        this.defaultValue = defaultValue;
    }

    /** Undoes one {@link ContextVar#set}, when passed to {@link ContextVar#reset} or closed. */
    public static final class Token implements AutoCloseable {
        private final ContextVar<?> variable;
        private final Variables context;
        private final @Nullable Object previous;
        private boolean used;

        private Token(ContextVar<?> variable, Variables context) {
            this.variable = variable;
            this.context = context;
            this.previous = context.get(variable, UNSET);
        }

        @Override
        public void close() {
            variable.reset(this);
        }
    }

    /** The name, which is only for messages. */
    public String name() {
        return name;
    }

    /**
     * The value in the current context, or else the default.
     *
     * @throws NoSuchElementException if there is neither
     */
    public T get() {
        return valueIn(Variables.current());
    }

    /** The value in the current context, or else {@code fallback}. */
    public T get(T fallback) {
        return cast(Variables.current().get(this, fallback));
    }

    /** Sets the value in the current context. */
    public Token set(T value) {
        Token token = new Token(this, Variables.current());
        token.context.put(this, value);
        return token;
    }

    /** Restores what the variable was before the {@link #set} that gave {@code token}. */
    public void reset(Token token) {
        if (token.variable != this) {
            throw new IllegalArgumentException("A token of " + token.variable + " cannot reset " + this);
        }
        if (token.used) {
            throw new IllegalStateException("This token of " + this + " was already used; each resets once");
        }
        if (token.context != Variables.current()) {
            throw new IllegalArgumentException(
                    "This token of " + this + " is from another context; reset in the task or callback that set it");
        }
        token.used = true;
        if (token.previous == UNSET) {
            token.context.remove(this);
        } else {
            token.context.put(this, token.previous);
        }
    }

    T valueIn(Variables context) {
        Object value = context.get(this, defaultValue);
        if (value == UNSET) {
            throw new NoSuchElementException(this + " is not set and has no default; set it, or call get(fallback)");
        }
        return cast(value);
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Only a T is ever stored, and T says whether that may be null.
    private T cast(@Nullable Object value) {
        return (T) value;
    }

    @Override
    public String toString() {
        return "ContextVar '" + name + "'";
    }
}
