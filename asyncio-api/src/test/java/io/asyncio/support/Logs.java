package io.asyncio.support;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/** The warnings and errors of one test, which gets this as a parameter. Any that it does not take fail it. */
public final class Logs extends Handler {
    private final List<LogRecord> records = new CopyOnWriteArrayList<>();

    /** Waits for a record whose message has {@code text}, and takes it. */
    public LogRecord take(String text) {
        await().atMost(Duration.ofSeconds(20))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(() -> {
                    if (!has(text)) {
                        throw new AssertionError("Nothing with '" + text + "' was logged, only " + describe());
                    }
                });
        LogRecord record = matching(text).get(0);
        records.remove(record);
        return record;
    }

    /** Takes every record so far whose message has {@code text}. */
    public List<LogRecord> takeAll(String text) {
        List<LogRecord> found = matching(text);
        records.removeAll(found);
        return found;
    }

    public boolean has(String text) {
        return !matching(text).isEmpty();
    }

    private List<LogRecord> matching(String text) {
        return records.stream()
                .filter(record -> String.valueOf(record.getMessage()).contains(text))
                .toList();
    }

    void assertAllTaken() {
        // On a busy machine any test can be descheduled for a second.
        takeAll("for over 1 s");
        if (!records.isEmpty()) {
            throw new AssertionError(
                    "Unexpected in the log: " + describe(), records.get(0).getThrown());
        }
    }

    private String describe() {
        return records.stream().map(LogRecord::getMessage).toList().toString();
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getLevel().intValue() >= Level.WARNING.intValue()) {
            records.add(record);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
