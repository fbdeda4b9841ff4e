package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.transport.AbstractTransport;
import io.asyncio.net.BaseTransport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The bytes of a {@code StreamReader}. Its transport is paused while more than twice the limit is here. */
public final class ByteInput extends Input {
    public final ReadBuffer buffer = new ReadBuffer();

    private final int limit;

    public ByteInput(int limit) {
        this.limit = limit;
    }

    /** The one that {@code transport} feeds. */
    public static ByteInput of(BaseTransport transport) {
        AbstractTransport<?> ours = requireNonNull(transport.unwrap(AbstractTransport.class));
        return (ByteInput) requireNonNull(ours.holder());
    }

    /** Bytes have been added to the buffer. */
    public void grew() {
        announce();
        if (buffer.size() > 2L * limit) {
            pause();
        }
    }

    public byte[] take(int count) {
        byte[] bytes = buffer.take(count);
        shrankBy(count);
        return bytes;
    }

    public void skip(int count) {
        buffer.skip(count);
        shrankBy(count);
    }

    private void shrankBy(int count) {
        consumed += count;
        if (buffer.size() <= limit) {
            resume();
        }
        tellBudget();
    }

    /** As {@link #awaitMore()}, for the one task that may wait in a reader. */
    public boolean awaitMore(String method) throws IOException {
        if (!isOver()) {
            if (isStarved()) {
                throw new IllegalStateException(
                        method + " was called while another task is waiting in this StreamReader; let one task read");
            }
            buffer.trim();
            resume();
        }
        return awaitMore();
    }

    /** Suspends until the stream has ended, and takes nothing. Returns false instead once more than {@code most} is here. */
    public boolean awaitAll(int most) throws IOException {
        do {
            if (buffer.size() > most) {
                return false;
            }
        } while (awaitMore("readAll"));
        return true;
    }

    @Override
    long footprint() {
        return buffer.footprint();
    }

    @Override
    public List<Arrival> takeUnread() {
        List<Arrival> unread = new ArrayList<>();
        if (buffer.size() > 0) {
            unread.add(new ArrayChunk(take(buffer.size())));
        }
        return unread;
    }

    @Override
    void clear() {
        consumed += buffer.size();
        buffer.skip(buffer.size());
    }
}
