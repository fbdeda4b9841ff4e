package io.asyncio.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A protocol that notes its callbacks as {@code made}, {@code data}, {@code eof}, {@code pause}, {@code resume} and
 * {@code lost}. A run of {@code data} counts once, since a stream may come in any pieces.
 */
public class Recorder implements Protocol {
    public final List<String> events = new ArrayList<>();
    public Transport transport;
    public Throwable cause;
    public int chunks;

    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final Map<String, Action> reactions = new HashMap<>();
    private boolean staysOpen;
    private Protocol inner;

    /** Runs {@code reaction} inside each such callback, in place of any given before. */
    public Recorder on(String event, Action reaction) {
        reactions.put(event, reaction);
        return this;
    }

    /** Makes {@code eofReceived} return true. */
    public Recorder stayingOpen() {
        staysOpen = true;
        return this;
    }

    /** Pauses reading in {@code connectionMade}. */
    public Recorder paused() {
        return on("made", () -> transport.pauseReading());
    }

    /** Passes every callback on to {@code protocol}. */
    public Recorder around(Protocol protocol) {
        inner = protocol;
        return this;
    }

    public void write(String text) {
        transport.write(Steps.bytes(text));
    }

    public byte[] bytes() {
        return received.toByteArray();
    }

    public int size() {
        return received.size();
    }

    public String text() {
        return received.toString(UTF_8);
    }

    public boolean has(String event) {
        return events.contains(event);
    }

    public void awaitEvent(String event) {
        Steps.until(() -> has(event), this);
    }

    public void awaitSize(int size) {
        Steps.until(() -> size() >= size, this);
    }

    public void awaitText(String text) {
        awaitSize(text.length());
        assertEquals(text, text());
    }

    /** Suspends until the loss, and returns its cause. */
    public Throwable awaitLoss() {
        awaitEvent("lost");
        return cause;
    }

    public void assertEvents(String expected) {
        assertEquals(expected, String.join(" ", events));
    }

    /** For a connection that has ended. A protocol that was replaced has no {@code lost}. */
    public void assertGrammar() {
        assertTrue(only("made", "data", "eof", "lost").matches("made (data )*(eof )?(lost )?"), toString());
        assertTrue(
                only("made", "pause", "resume", "lost").matches("made (pause resume )*(pause )?(lost )?"), toString());
    }

    private String only(String... kinds) {
        StringBuilder kept = new StringBuilder();
        events.stream().filter(List.of(kinds)::contains).forEach(event -> kept.append(event + " "));
        return kept.toString();
    }

    private void note(String event) throws Exception {
        if (!event.equals("data")
                || events.isEmpty()
                || !events.get(events.size() - 1).equals("data")) {
            events.add(event);
        }
        if (reactions.containsKey(event)) {
            reactions.get(event).run();
        }
    }

    @Override
    public void connectionMade(Transport transport) throws Exception {
        this.transport = transport;
        note("made");
        if (inner != null) {
            inner.connectionMade(transport);
        }
    }

    @Override
    public void dataReceived(byte[] data) throws Exception {
        assertTrue(data.length > 0, "dataReceived got no bytes");
        chunks++;
        received.write(data);
        note("data");
        if (inner != null) {
            inner.dataReceived(data);
        }
    }

    @Override
    public boolean eofReceived() throws Exception {
        note("eof");
        return inner != null ? inner.eofReceived() : staysOpen;
    }

    @Override
    public void pauseWriting() throws Exception {
        note("pause");
        if (inner != null) {
            inner.pauseWriting();
        }
    }

    @Override
    public void resumeWriting() throws Exception {
        note("resume");
        if (inner != null) {
            inner.resumeWriting();
        }
    }

    @Override
    public void connectionLost(Throwable cause) throws Exception {
        this.cause = cause;
        note("lost");
        if (inner != null) {
            inner.connectionLost(cause);
        }
    }

    @Override
    public String toString() {
        return events + ", " + size() + " bytes received, cause " + cause;
    }
}
