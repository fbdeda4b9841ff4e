package io.asyncio;

import io.asyncio.internal.ambient.Ambient;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Variables;
import org.jspecify.annotations.Nullable;

/**
 * A set of values for {@link ContextVar}s. A task, a callback, a connection and a {@code toThread} call each start with
 * a copy of the context in which they were made, so their changes stay their own. Copying takes constant time.
 * {@link #copyCurrent} also takes what each {@link ContextCarrier} captures.
 */
public final class Context {
    static {
        Carriers.find();
    }

    final Variables variables;

    /** A context in which no variable is set. */
    public Context() {
        this(new Variables());
    }

    Context(Variables variables) {
        this.variables = variables;
    }

    /** A copy of the caller's context: Python's {@code copy_context()}. */
    public static Context copyCurrent() {
        return new Context(Variables.current().capture());
    }

    /** A context with the same values, which changes apart from this one. */
    public Context copy() {
        return new Context(variables.copy());
    }

    /** Whether {@code variable} is set here. */
    public boolean contains(ContextVar<?> variable) {
        return variable.isSetIn(variables);
    }

    /** The value of {@code variable} here, or else its default, or else null. */
    public <T extends @Nullable Object> @Nullable T get(ContextVar<T> variable) {
        return variable.valueIn(variables);
    }

    /** Runs {@code body} in this context, which keeps the changes that it makes. Suspends if the body does. */
    public <T extends @Nullable Object, X extends Exception> T run(Body<T, X> body) throws X {
        // Asked once: the body may attach a loop to this thread.
        Scheduler scheduler = Scheduler.running();
        Variables previous = Variables.swap(scheduler, variables);
        try (Ambient.Scope scope = variables.restoreAmbient()) {
            return body.await();
        } finally {
            Variables.swap(scheduler, previous);
        }
    }

    /** As {@link #run(Body)}, for a body with no value. */
    public <X extends Exception> void run(VoidBody<X> body) throws X {
        run(Bodies.of(body));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Context context && context.variables == variables;
    }

    @Override
    public int hashCode() {
        return variables.hashCode();
    }
}
