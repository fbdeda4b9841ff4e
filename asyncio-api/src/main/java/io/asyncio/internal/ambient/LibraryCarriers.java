package io.asyncio.internal.ambient;

import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The carriers that switch on when their library is there. Each is a class of its own, so that the rest load without it. */
final class LibraryCarriers {
    private LibraryCarriers() {}

    /** Micrometer comes first: it also sets the MDC and the span, which the others then make exact. */
    static List<Supplier<Ambient.Carrier>> present() {
        List<Supplier<Ambient.Carrier>> found = new ArrayList<>();
        if (isThere("io.micrometer.context.DefaultContextSnapshotFactory")) {
            found.add(() -> new Micrometer());
        }
        if (isThere("io.grpc.Context")) {
            found.add(() -> new Grpc());
        }
        if (isThere("io.opentelemetry.context.Context")) {
            found.add(() -> new OpenTelemetry());
        }
        if (isThere("org.slf4j.MDC")) {
            found.add(() -> new Slf4j());
        }
        return found;
    }

    private static boolean isThere(String type) {
        try {
            Class<?> found = Class.forName(type, false, LibraryCarriers.class.getClassLoader());
            // It may be on the class path while this library is on the module path.
            LibraryCarriers.class.getModule().addReads(found.getModule());
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    private static final class Micrometer implements Ambient.Carrier {
        private final ContextSnapshotFactory factory =
                ContextSnapshotFactory.builder().clearMissing(true).build();

        @Override
        public Supplier<AutoCloseable> capture() {
            ContextSnapshot snapshot = factory.captureAll();
            return snapshot::setThreadLocals;
        }
    }

    private static final class Grpc implements Ambient.Carrier {
        @Override
        public Supplier<AutoCloseable> capture() {
            var captured = io.grpc.Context.current();
            return () -> {
                var previous = captured.attach();
                return () -> captured.detach(previous);
            };
        }
    }

    private static final class OpenTelemetry implements Ambient.Carrier {
        @Override
        @SuppressWarnings("MustBeClosedChecker") // Ambient closes it.
        public Supplier<AutoCloseable> capture() {
            return io.opentelemetry.context.Context.current()::makeCurrent;
        }
    }

    private static final class Slf4j implements Ambient.Carrier {
        @Override
        public Supplier<AutoCloseable> capture() {
            Map<String, String> captured = MDC.getCopyOfContextMap();
            return () -> {
                Map<String, String> previous = MDC.getCopyOfContextMap();
                set(captured);
                return () -> set(previous);
            };
        }

        private static void set(@Nullable Map<String, String> fields) {
            if (fields == null || fields.isEmpty()) {
                MDC.clear();
            } else {
                MDC.setContextMap(fields);
            }
        }
    }
}
