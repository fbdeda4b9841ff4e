package io.asyncio.internal.raw;

import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/**
 * The direct memory through which a loop reads and writes the JDK's channels. For a heap buffer the JDK would make a
 * direct one of the same size, and keep it for as long as the task's thread.
 */
public final class Scratch {
    /** All of it is copied for each write, however little the kernel takes. */
    private static final int MOST_PER_SYSTEM_CALL = 256 * 1024;

    private ByteBuffer memory = ByteBuffer.allocate(0);

    private Scratch() {}

    public static Scratch of(Scheduler scheduler) {
        return scheduler.local(Scratch.class, unused -> new Scratch());
    }

    /** An empty buffer for {@code most} bytes, or fewer if that is a great many. It is good until the next call. */
    public ByteBuffer clear(int most) {
        int size = Math.min(most, MOST_PER_SYSTEM_CALL);
        if (memory.capacity() < size) {
            memory = ByteBuffer.allocateDirect(Math.min(Math.max(size, 2 * memory.capacity()), MOST_PER_SYSTEM_CALL));
        }
        return memory.clear().limit(size);
    }

    /** A copy of what has been put into it since it was cleared. */
    public byte[] content() {
        byte[] content = new byte[memory.position()];
        memory.get(0, content);
        return content;
    }

    /** Writes up to {@code most} bytes of {@code data} in one call. Returns whether the kernel took all of those. */
    public boolean writeOnce(WritableByteChannel channel, ByteBuffer data, int most) throws IOException {
        ByteBuffer piece = clear(Math.min(data.remaining(), most));
        piece.put(0, data, data.position(), piece.remaining());
        data.position(data.position() + channel.write(piece));
        return !piece.hasRemaining();
    }
}
