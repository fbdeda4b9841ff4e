package io.asyncio;

import io.asyncio.internal.ambient.Ambient;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Finds the {@link ContextCarrier}s, once. */
final class Carriers {
    static {
        Ambient.install(ServiceLoader.load(ContextCarrier.class, ContextCarrier.class.getClassLoader()).stream()
                .<Supplier<Ambient.Carrier>>map(provider -> () -> adapt(provider.get()))
                .toList());
    }

    private Carriers() {}

    /** Loading this class does it. */
    static void find() {}

    private static Ambient.Carrier adapt(ContextCarrier carrier) {
        return () -> carrier.capture()::restore;
    }
}
