package io.asyncio.internal.backend;

import io.asyncio.net.ReceivedDatagram;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/**
 * Input that is no run of bytes: what a codec made, a datagram, or a failure that has its place among those. Whoever has
 * it owns the value.
 *
 * @param value the input, or a {@link Failure}
 * @param size the bytes that it counts for
 * @param footprint the memory that it holds on to, which for a slice is a whole read buffer
 * @param release lets go of the value
 */
public record Message(Object value, long size, long footprint, Consumer<Object> release) implements Arrival {
    /** A failure that leaves the wire open. */
    public record Failure(Throwable cause) {}

    /** One whose value needs no release. */
    public Message(Object value, long size) {
        this(value, size, size, unused -> {});
    }

    public static Message failure(Throwable cause) {
        return new Message(new Failure(cause), 0);
    }

    public static Message datagram(byte[] data, InetSocketAddress sender) {
        return new Message(new ReceivedDatagram(data, sender), data.length);
    }

    @Override
    public void discard() {
        release.accept(value);
    }
}
