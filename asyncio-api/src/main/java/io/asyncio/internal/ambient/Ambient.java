package io.asyncio.internal.ambient;

import io.asyncio.internal.log.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The thread-bound context of other libraries, as it was at one moment on one thread. */
public final class Ambient {
    /** One library's part. */
    public interface Carrier {
        /** Returns what makes the present context current on another thread, until its result is closed. */
        Supplier<AutoCloseable> capture();
    }

    /** Puts back what was current before, on the same thread. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private static final Scope NOTHING = () -> {};
    private static Carrier[] carriers = {};

    private final List<Supplier<AutoCloseable>> parts;

    private Ambient(List<Supplier<AutoCloseable>> parts) {
        this.parts = parts;
    }

    /** Once, before any loop exists. A carrier that cannot be made is logged and left out. */
    public static void install(List<Supplier<Carrier>> ofUsers) {
        List<Carrier> made = new ArrayList<>();
        for (Supplier<Carrier> maker : Stream.concat(LibraryCarriers.present().stream(), ofUsers.stream())
                .toList()) {
            try {
                made.add(maker.get());
            } catch (RuntimeException | LinkageError | ServiceConfigurationError broken) {
                report(broken);
            }
        }
        carriers = made.toArray(Carrier[]::new);
    }

    public static boolean isCarried() {
        return carriers.length > 0;
    }

    /** Null if there is no carrier. */
    public static @Nullable Ambient capture() {
        return isCarried() ? captureEach() : null;
    }

    private static Ambient captureEach() {
        List<Supplier<AutoCloseable>> parts = new ArrayList<>(carriers.length);
        for (Carrier carrier : carriers) {
            try {
                parts.add(carrier.capture());
            } catch (RuntimeException | LinkageError broken) {
                report(broken);
            }
        }
        return new Ambient(parts);
    }

    /** Never throws: a log field is not worth the work that it describes. */
    public static Scope restore(@Nullable Ambient captured) {
        return captured == null ? NOTHING : captured.restoreFrom(0);
    }

    private Scope restoreFrom(int index) {
        if (index == parts.size()) {
            return NOTHING;
        }
        AutoCloseable outer = NOTHING;
        try {
            outer = parts.get(index).get();
            return nest(outer, restoreFrom(index + 1));
        } catch (Throwable broken) {
            close(outer);
            report(broken);
            return restoreFrom(index + 1);
        }
    }

    private static Scope nest(AutoCloseable outer, Scope inner) {
        return () -> {
            inner.close();
            close(outer);
        };
    }

    private static void close(AutoCloseable scope) {
        try {
            scope.close();
        } catch (Throwable broken) {
            report(broken);
        }
    }

    private static void report(Throwable broken) {
        if (broken instanceof OutOfMemoryError) {
            Log.missed(broken);
        } else {
            Log.error("A ContextCarrier failed, and the work goes on without its context", broken);
        }
    }
}
