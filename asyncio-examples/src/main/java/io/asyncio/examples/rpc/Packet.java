package io.asyncio.examples.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A request or its reply, in one frame: the number of the call, and then text. */
record Packet(int call, String text) {
    static final int LONGEST = 64 * 1024;

    /** Suspends until the next one, or returns null at the end. */
    static @Nullable Packet read(StreamReader reader) throws IOException {
        byte[] frame = reader.readFrame(Integer.BYTES, LONGEST);
        if (frame == null) {
            return null;
        }
        if (frame.length < Integer.BYTES) {
            throw new IOException("A frame of " + frame.length + " bytes has no room for the number of its call");
        }
        ByteBuffer body = ByteBuffer.wrap(frame);
        return new Packet(body.getInt(), UTF_8.decode(body).toString());
    }

    /** Suspends while the connection is backed up, and throws if it has ended. */
    void send(StreamWriter writer) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length > LONGEST - Integer.BYTES) {
            throw new IllegalArgumentException(
                    "A call may have " + (LONGEST - Integer.BYTES) + " bytes, not " + bytes.length);
        }
        writer.drain();
        writer.writeFrame(
                Integer.BYTES,
                ByteBuffer.allocate(Integer.BYTES + bytes.length)
                        .putInt(call)
                        .put(bytes)
                        .array());
    }
}
