package io.asyncio.netty;

import static org.awaitility.Awaitility.await;

import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails every test that leaves a buffer unreleased. It looks at what Netty's paranoid leak detector is tracking, so that
 * a leak shows in the test that made it and not at some later collection. It registers itself.
 */
public final class NoBufferLeft implements BeforeEachCallback, AfterEachCallback {
    private static final List<Set<?>> TRACKED = new CopyOnWriteArrayList<>();

    private static volatile Set<Object> before = Set.of();

    static {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new ResourceLeakDetectorFactory() {
            @Override
            @SuppressWarnings("deprecation")
            public <T> ResourceLeakDetector<T> newResourceLeakDetector(Class<T> type, int interval, long unused) {
                ResourceLeakDetector<T> detector = new ResourceLeakDetector<>(type, interval);
                TRACKED.add(trackersOf(detector));
                return detector;
            }
        });
    }

    /** Netty 4.1 lets no subclass see them. */
    private static Set<?> trackersOf(ResourceLeakDetector<?> detector) {
        try {
            Field trackers = ResourceLeakDetector.class.getDeclaredField("allLeaks");
            trackers.setAccessible(true);
            return (Set<?>) trackers.get(detector);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Netty's leak detector has changed", e);
        }
    }

    private static Stream<Object> tracked() {
        return TRACKED.stream().flatMap(Set::stream);
    }

    /** The history of each buffer that this test has left open, apart from the constants of Netty's codecs. */
    private static List<String> open() {
        return tracked()
                .filter(tracker -> !before.contains(tracker))
                .map(Object::toString)
                .filter(history -> !history.contains(".<clinit>("))
                .toList();
    }

    public static int openCount() {
        return open().size();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        before = tracked().collect(Collectors.toSet());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isEmpty()) {
            await().atMost(Duration.ofSeconds(10))
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(2))
                    .untilAsserted(() -> {
                        List<String> open = open();
                        if (!open.isEmpty()) {
                            throw new AssertionError(
                                    open.size() + " buffers were not released. One of them: " + open.get(0));
                        }
                    });
        }
    }
}
