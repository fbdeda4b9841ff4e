package io.asyncio.streams;

import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.VoidBody;
import io.asyncio.internal.scheduler.TaskThread;
import java.io.IOException;
import java.io.OutputStream;

/** What {@link StreamWriter#asOutputStream} gives. */
final class WriterStream extends OutputStream {
    /** Finding out that the task is pinned is slow, and it most likely still is. */
    private static final int BYTES_BETWEEN_TRIES = 256 * 1024;

    private final StreamWriter writer;
    private long untilNextTry;
    private boolean closed;

    WriterStream(StreamWriter writer) {
        this.writer = writer;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] data, int offset, int length) throws IOException {
        TaskThread.require("A write to asOutputStream");
        if (closed) {
            throw new IOException("Cannot write to the OutputStream of " + writer.transport() + ": it is closed");
        }
        writer.checkWritable();
        writer.write(data, offset, length);
        untilNextTry -= length;
        if (untilNextTry <= 0) {
            waitIfAble(writer::drain);
        }
    }

    @Override
    public void flush() throws IOException {
        if (!closed) {
            waitIfAble(writer::flush);
        }
    }

    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        if (isBeingCancelled()) {
            // The block that wrote was broken off, so its peer must not see an end.
            writer.transport().reset();
            return;
        }
        try {
            waitIfAble(writer::flush);
        } finally {
            if (writer.canWriteEof()) {
                writer.writeEof();
            } else {
                writer.close();
            }
        }
    }

    private static boolean isBeingCancelled() {
        Task<?> task = Asyncio.currentTask();
        return task != null && task.cancelling() > 0;
    }

    /** The bytes are queued, and leave without this wait too. A library's clean-up must not outlast a timeout. */
    private void waitIfAble(VoidBody<IOException> wait) throws IOException {
        if (isBeingCancelled()) {
            return;
        }
        try {
            wait.run();
            untilNextTry = 0;
        } catch (TaskThread.PinnedException cannotWait) {
            untilNextTry = BYTES_BETWEEN_TRIES;
        }
    }
}
