package io.asyncio.netty;

import static org.awaitility.Awaitility.await;

import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import io.netty.util.ResourceLeakTracker;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails every test that leaves a buffer unreleased. It wraps Netty's paranoid leak detector, so that a leak shows in the
 * test that made it and not at some later collection. It registers itself.
 */
public final class NoBufferLeft implements BeforeEachCallback, AfterEachCallback {
    private static final Set<ResourceLeakTracker<?>> OPEN = ConcurrentHashMap.newKeySet();

    static {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new ResourceLeakDetectorFactory() {
            @Override
            @SuppressWarnings("deprecation")
            public <T> ResourceLeakDetector<T> newResourceLeakDetector(Class<T> type, int interval, long unused) {
                return new ResourceLeakDetector<>(type, interval) {
                    @Override
                    public ResourceLeakTracker<T> track(T resource) {
                        return new Counted<>(super.track(resource));
                    }
                };
            }
        });
    }

    static int openCount() {
        return OPEN.size();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        OPEN.clear();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isEmpty()) {
            await().atMost(Duration.ofSeconds(10))
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(2))
                    .untilAsserted(() -> OPEN.stream().findAny().ifPresent(leak -> {
                        throw new AssertionError(OPEN.size() + " buffers were not released. One of them: " + leak);
                    }));
        }
    }

    private static final class Counted<T> implements ResourceLeakTracker<T> {
        private final ResourceLeakTracker<T> tracker;

        Counted(ResourceLeakTracker<T> tracker) {
            this.tracker = tracker;
            // Netty's codecs keep constants in buffers, for good.
            boolean constant = StackWalker.getInstance()
                    .walk(frames -> frames.limit(16)
                            .anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
            if (!constant) {
                OPEN.add(tracker);
            }
        }

        @Override
        public void record() {
            tracker.record();
        }

        @Override
        public void record(Object hint) {
            tracker.record(hint);
        }

        @Override
        public boolean close(T resource) {
            OPEN.remove(tracker);
            return tracker.close(resource);
        }
    }
}
