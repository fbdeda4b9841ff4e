package io.asyncio.internal.pipe;

import java.io.IOException;
import java.io.InputStream;

/**
 * A view of {@code System.in}, which stays open. A read of that cannot be interrupted, so this waits by peeking, and
 * takes nothing once it is closed.
 */
public final class BorrowedInput extends InputStream {
    private final InputStream in;
    private volatile boolean closed;

    public BorrowedInput(InputStream in) {
        this.in = in;
    }

    @Override
    public int read() throws IOException {
        return awaitInput() ? in.read() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return awaitInput() ? in.read(target, offset, length) : -1;
    }

    private boolean awaitInput() throws IOException {
        if (!in.markSupported()) {
            return !closed;
        }
        synchronized (in) {
            in.mark(1);
            boolean more = in.read() >= 0;
            in.reset();
            return more && !closed;
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
