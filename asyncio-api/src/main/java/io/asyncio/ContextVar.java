package io.asyncio;

import io.asyncio.internal.scheduler.Variables;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A variable with a value for each {@link Context}. Unlike a {@code ThreadLocal}, its value follows the work into child
 * tasks, callbacks and {@code toThread}. Declare it in a static field.
 *
 * @param <T> its value
 */
public final class ContextVar<T extends @Nullable Object> {
    private static final Object UNSET = new Object();

    private static final AtomicLong SERIALS = new AtomicLong();

    private final long serial = SERIALS.incrementAndGet();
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
            this.previous = context.get(variable.serial, UNSET);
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
        Object value = Variables.current().get(serial, defaultValue);
        if (value == UNSET) {
            throw new NoSuchElementException(this + " is not set and has no default; set it, or call get(fallback)");
        }
        return cast(value);
    }

    /** The value in the current context, or else {@code fallback}. */
    public T get(T fallback) {
        return cast(Variables.current().get(serial, fallback));
    }

    /** Sets the value in the current context. */
    public Token set(T value) {
        Token token = new Token(this, Variables.currentToChange());
        token.context.put(serial, value);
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
            token.context.remove(serial);
        } else {
            token.context.put(serial, token.previous);
        }
    }

    boolean isSetIn(Variables context) {
        return context.get(serial, UNSET) != UNSET;
    }

    @Nullable
    T valueIn(Variables context) {
        Object value = context.get(serial, defaultValue);
        return value == UNSET ? null : cast(value);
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
