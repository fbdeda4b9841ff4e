package io.asyncio.examples.kv;

import io.asyncio.sync.AsyncQueue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The data. Every client is on one loop, so there is no lock. Strings and lists have keys of their own. */
final class Store {
    private final Map<String, String> strings = new HashMap<>();
    private final Map<String, Line> lists = new HashMap<>();

    /** A list, which exists while it has items or clients that wait for one. */
    private static final class Line {
        final AsyncQueue<String> items = new AsyncQueue<>();
        int waiting;
    }

    @Nullable
    String get(String key) {
        return strings.get(key);
    }

    void set(String key, String value) {
        strings.put(key, value);
    }

    boolean delete(String key) {
        boolean existed = strings.remove(key) != null;
        Line line = lists.get(key);
        if (line != null) {
            for (; !line.items.isEmpty(); existed = true) {
                line.items.getNowait();
            }
            dropIfUnused(key, line);
        }
        return existed;
    }

    /** Returns the new length. */
    int push(String key, List<String> values) {
        Line line = lists.computeIfAbsent(key, absent -> new Line());
        values.forEach(line.items::putNowait);
        return line.items.size();
    }

    /** Suspends until there is an item. A cancellation leaves it for the next client. */
    String pop(String key) {
        Line line = lists.computeIfAbsent(key, absent -> new Line());
        line.waiting++;
        try {
            return line.items.get();
        } finally {
            line.waiting--;
            dropIfUnused(key, line);
        }
    }

    private void dropIfUnused(String key, Line line) {
        if (line.waiting == 0 && line.items.isEmpty()) {
            lists.remove(key);
        }
    }
}
