package io.asyncio.internal.log;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/** Lets a failure cross threads and frames as itself. */
public final class Failures {
    /** More than anyone reads of one report. */
    private static final int MOST_TRIMMED = 64;

    private Failures() {}

    /** Throws {@code failure} unwrapped. Write {@code throw rethrow(e)}, where the signature admits its type. */
    public static RuntimeException rethrow(Throwable failure) {
        return Failures.<RuntimeException>throwAs(failure);
    }

    /** For the many exceptions that have no constructor with a cause. */
    public static <X extends Throwable> X caused(X failure, Throwable cause) {
        failure.initCause(cause);
        return failure;
    }

    @SuppressWarnings("unchecked")
    private static <X extends Throwable> RuntimeException throwAs(Throwable failure) throws X {
        throw (X) failure;
    }

    /**
     * Drops the library's frames from the top of what it threw on purpose, within {@code failure} too. A bug of its own
     * keeps them. This is slow, so it is for a failure that leaves its loop: to a log, a handler or another thread.
     */
    public static <X extends Throwable> X leadWithUser(X failure) {
        try {
            Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
            Deque<Throwable> left = new ArrayDeque<>(List.of(failure));
            for (Throwable each; seen.size() < MOST_TRIMMED && (each = left.poll()) != null; ) {
                if (!seen.add(each)) {
                    continue;
                }
                if (isDeliberate(each)) {
                    each.setStackTrace(Frames.belowLibrarys(each.getStackTrace()));
                }
                Optional.ofNullable(each.getCause()).ifPresent(left::add);
                Collections.addAll(left, each.getSuppressed());
            }
        } catch (RuntimeException | VirtualMachineError untrimmed) {
            // The failure itself matters more than its looks.
        }
        return failure;
    }

    private static boolean isDeliberate(Throwable failure) {
        return failure instanceof IOException
                || failure instanceof TimeoutException
                || failure instanceof IllegalStateException
                || failure instanceof IllegalArgumentException
                || failure instanceof NoSuchElementException
                || failure instanceof Note
                || failure.getClass().getPackageName().equals("io.asyncio");
    }
}
