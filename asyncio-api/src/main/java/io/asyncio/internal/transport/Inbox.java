package io.asyncio.internal.transport;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Input that has left the wire and that the protocol cannot have yet. */
final class Inbox {
    private final ArrayDeque<Chunk> chunks = new ArrayDeque<>(0);
    private long size;

    boolean isEmpty() {
        return size == 0;
    }

    long size() {
        return size;
    }

    /** Keeps what remains of a lent chunk. */
    void add(Chunk lent) {
        size += lent.remaining();
        chunks.addLast(new ArrayChunk(lent.takeAll()));
    }

    /** Puts what remains of a chunk ahead of the rest. */
    void putBack(Chunk chunk) {
        size += chunk.remaining();
        chunks.addFirst(chunk instanceof ArrayChunk ? chunk : new ArrayChunk(chunk.takeAll()));
    }

    /** The first chunk, and if {@code merge} as many of the next as fit into one read. */
    Chunk take(boolean merge) {
        int count = 0;
        int length = 0;
        for (Chunk chunk : chunks) {
            if (count > 0 && (!merge || length + chunk.remaining() > Wire.MAX_CHUNK)) {
                break;
            }
            count++;
            length += chunk.remaining();
        }
        size -= length;
        if (count == 1) {
            return chunks.removeFirst();
        }
        ByteBuffer merged = ByteBuffer.allocate(length);
        while (merged.hasRemaining()) {
            Chunk chunk = chunks.removeFirst();
            chunk.moveTo(merged, chunk.remaining());
        }
        return new ArrayChunk(merged.array());
    }

    List<byte[]> takeAll() {
        List<byte[]> all = new ArrayList<>();
        while (!isEmpty()) {
            all.add(take(false).takeAll());
        }
        return all;
    }
}
