package io.asyncio.internal.os;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The threads that are doing one loop's {@code toThread} or {@code runInExecutor} work. Thread-safe. */
public final class Workers {
    private static final Map<Thread, Workers> BUSY = new ConcurrentHashMap<>();

    private volatile boolean awaited;

    /** Whether the caller works for a loop that is waiting for it to finish, so that it must not wait for a loop. */
    public static boolean isCallerAwaited() {
        Workers own = BUSY.get(Thread.currentThread());
        return own != null && own.awaited;
    }

    /** The loop is ending, and waits for them. */
    public void noteAwaited() {
        awaited = true;
    }

    public List<Thread> threads() {
        return BUSY.keySet().stream().filter(thread -> BUSY.get(thread) == this).toList();
    }

    /** Runs {@code work} as one of them, with {@code loader} as its context class loader unless that is null. */
    @SuppressWarnings("ReferenceEquality")
    public <T extends @Nullable Object> T call(Callable<T> work, @Nullable ClassLoader loader) throws Exception {
        Thread self = Thread.currentThread();
        ClassLoader usual = self.getContextClassLoader();
        try {
            BUSY.put(self, this);
            if (loader != null && loader != usual) {
                self.setContextClassLoader(loader);
            }
            return work.call();
        } finally {
            BUSY.remove(self);
            if (self.getContextClassLoader() != usual) {
                self.setContextClassLoader(usual);
            }
        }
    }
}
