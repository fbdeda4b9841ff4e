package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.BlockPool;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.AbstractTransport;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.net.BaseTransport;
import io.asyncio.net.Protocol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bytes of a {@code StreamReader}. Its transport is paused while more than twice the limit is here. */
public final class ByteInput extends Input {
    /** Takes input in place of the buffer, from a callback. */
    public interface Relay {
        /** Takes all of {@code chunk}, or returns false and takes none. */
        boolean take(Chunk chunk);
    }

    public final ReadBuffer buffer = new ReadBuffer();

    private final int limit;
    private @Nullable Protocol ownProtocol;
    private @Nullable BlockPool blocks;
    private @Nullable Relay relay;
    private boolean skippingLine;
    /** Takes the place of twice the limit, until the next read. */
    private int extraRoom;

    public ByteInput(int limit) {
        this.limit = limit;
    }

    /** The one that {@code transport} feeds. */
    public static ByteInput of(BaseTransport transport) {
        AbstractTransport<?> ours = requireNonNull(transport.unwrap(AbstractTransport.class));
        return (ByteInput) requireNonNull(ours.holder());
    }

    /** Names the protocol that adds all its input here as it is, so that its transport may do that itself. */
    public void fedBy(Protocol protocol) {
        Scheduler scheduler = Scheduler.running();
        ownProtocol = protocol;
        blocks = scheduler == null ? null : BlockPool.of(scheduler);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean acceptFor(Protocol receiver, Chunk chunk) {
        if (receiver != ownProtocol || blocks == null || isOver() || chunk.remaining() == 0) {
            return false;
        }
        int count = chunk.remaining();
        if (relay != null && buffer.size() == 0 && !skippingLine && isStillAwaited() && relay.take(chunk)) {
            consumed += count;
        } else {
            // Before the copy, since completing a future has the CPU finish every earlier write to memory.
            boolean woke = wake();
            buffer.add(chunk, blocks);
            grew(woke);
        }
        return true;
    }

    /** Keeps {@code data}. */
    public void add(byte[] data) {
        if (hasEnded()) {
            throw new IllegalStateException("Cannot feed " + data.length + " bytes to a StreamReader after feedEof()");
        }
        if (data.length > 0) {
            buffer.add(data);
            grew(false);
        }
    }

    /** Drops the rest of the line, also as it comes. */
    public void skipLine() {
        int newline = buffer.indexOf((byte) '\n', 0);
        skippingLine = newline < 0;
        skip(skippingLine ? buffer.size() : newline + 1);
    }

    private void grew(boolean announced) {
        if (skippingLine) {
            skipLine();
        }
        if (!announced) {
            announce();
        }
        if (isFull()) {
            pause();
        }
    }

    private boolean isFull() {
        return buffer.size() > 2L * limit && (buffer.size() > extraRoom || !MemoryBudget.hasRoomToSpare());
    }

    /** Until the next read, takes input up to {@code most} bytes, while the budget has room to spare. Returns false if it can take none. */
    public boolean makeRoom(int most) {
        extraRoom = most;
        if (most > 0 && !isFull()) {
            resume();
        }
        return !isFull();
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
        extraRoom = 0;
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

    /** As {@link #awaitMore(String)}. Meanwhile each chunk that {@code taker} takes goes no further, and wakes nobody. */
    @SuppressWarnings("ReferenceEquality")
    public boolean awaitMore(String method, Relay taker) throws IOException {
        relay = isStarved() ? relay : taker;
        try {
            return awaitMore(method);
        } finally {
            relay = relay == taker ? null : relay;
        }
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
