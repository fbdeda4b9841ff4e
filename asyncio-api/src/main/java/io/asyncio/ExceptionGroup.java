package io.asyncio;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The failures of a {@link TaskGroup}, in the order in which they came. A stack trace shows each as suppressed. */
public final class ExceptionGroup extends Exception {
    private final List<Throwable> exceptions;

    /** The first failure that is no group, and the number of such. A walk could overflow the stack. */
    private final Throwable firstLeaf;

    private final long leaves;

    /**
     * A group, divided. Nested groups keep their shape.
     *
     * @param matching the failures that matched, or null if none did
     * @param rest the others, or null if there are none
     */
    public record Split(
            @Nullable ExceptionGroup matching, @Nullable ExceptionGroup rest) {}

    /** A group of one failure or more. */
    public ExceptionGroup(String message, List<? extends Throwable> exceptions) {
        super(message);
        if (exceptions.isEmpty()) {
            throw new IllegalArgumentException("The ExceptionGroup '" + message + "' needs at least one exception");
        }
        this.exceptions = List.copyOf(exceptions);
        this.exceptions.forEach(this::addSuppressed);
        Throwable first = this.exceptions.get(0);
        firstLeaf = first instanceof ExceptionGroup group ? group.firstLeaf : first;
        long count = 0;
        for (Throwable each : this.exceptions) {
            count += each instanceof ExceptionGroup group ? group.leaves : 1;
        }
        leaves = count;
    }

    /** The failures. Those of a nested task group are a group themselves. */
    public List<Throwable> exceptions() {
        return exceptions;
    }

    /** The first failure of this type, looking into nested groups. */
    public <X extends Throwable> Optional<X> find(Class<X> type) {
        for (Throwable exception : exceptions) {
            if (type.isInstance(exception)) {
                return Optional.of(type.cast(exception));
            }
            Optional<X> nested = exception instanceof ExceptionGroup group ? group.find(type) : Optional.empty();
            if (nested.isPresent()) {
                return nested;
            }
        }
        return Optional.empty();
    }

    /** Parts the failures of this type from the rest, as Python's {@code except*} does. */
    public Split split(Class<? extends Throwable> type) {
        return split(type::isInstance);
    }

    /** Parts the failures that pass the test from the rest. Nested groups are opened, not tested. */
    public Split split(Predicate<? super Throwable> test) {
        List<Throwable> matching = new ArrayList<>();
        List<Throwable> rest = new ArrayList<>();
        for (Throwable exception : exceptions) {
            if (exception instanceof ExceptionGroup group) {
                Split nested = group.split(test);
                Optional.ofNullable(nested.matching).ifPresent(matching::add);
                Optional.ofNullable(nested.rest).ifPresent(rest::add);
            } else {
                (test.test(exception) ? matching : rest).add(exception);
            }
        }
        return new Split(subgroup(matching), subgroup(rest));
    }

    private @Nullable ExceptionGroup subgroup(List<Throwable> part) {
        if (part.isEmpty()) {
            return null;
        }
        ExceptionGroup subgroup = new ExceptionGroup(String.valueOf(super.getMessage()), part);
        subgroup.setStackTrace(getStackTrace());
        return subgroup;
    }

    /** Names the first failure and counts the others, looking into nested groups. */
    @Override
    public String getMessage() {
        return super.getMessage() + ": " + firstLeaf + (leaves == 1 ? "" : " and " + (leaves - 1) + " more");
    }
}
