package io.asyncio.internal.transport;

import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Protocol;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the input of a {@link StreamTransport} to its protocol, and holds what that cannot have yet. */
final class StreamInput {
    private final StreamTransport transport;
    private final Wire wire;
    private final Inbox inbox = new Inbox();
    private Eof eof = Eof.NOT_YET;
    private boolean dropped;

    /** The chunk that a {@link BufferedProtocol} is being given, piece by piece. */
    private @Nullable Chunk filling;

    StreamInput(StreamTransport transport, Wire wire) {
        this.transport = transport;
        this.wire = wire;
    }

    void hold(Chunk chunk) {
        inbox.add(chunk);
    }

    void holdEof() {
        eof = Eof.WAITING;
    }

    void noteDropped() {
        dropped = true;
    }

    /** The bytes that are held. */
    long size() {
        return inbox.size();
    }

    boolean hasEof() {
        return eof != Eof.NOT_YET;
    }

    boolean hasHeld() {
        return !inbox.isEmpty() || eof == Eof.WAITING;
    }

    /** Whether bytes came that the protocol has not had. */
    boolean leavesUnread() {
        return dropped || !inbox.isEmpty();
    }

    /** Gives the protocol the next bytes or, after the last, the end of the stream. */
    void deliverHeld() {
        if (inbox.isEmpty()) {
            eof = Eof.PASSED_ON;
            transport.call("eofReceived", this::passOnEof);
        } else {
            deliver(inbox.take(!wire.keepsBoundaries()));
        }
    }

    void deliver(Chunk chunk) {
        Protocol target = transport.protocol;
        Variables previous = transport.enter();
        try {
            if (target instanceof BufferedProtocol buffered) {
                filling = chunk;
                fill(buffered, chunk);
            } else {
                chunk.deliverTo(target);
            }
        } catch (Throwable thrown) {
            transport.callbackFailed(
                    target, target instanceof BufferedProtocol ? "getBuffer or bufferUpdated" : "dataReceived", thrown);
        } finally {
            filling = null;
            transport.scheduler.exit(previous);
        }
    }

    private void fill(BufferedProtocol target, Chunk chunk) throws Exception {
        int readyBefore = transport.scheduler.readyCount();
        do {
            ByteBuffer buffer = bufferOf(target);
            int count = Math.min(buffer.remaining(), chunk.remaining());
            chunk.moveTo(buffer, count);
            target.bufferUpdated(count);
        } while (chunk.remaining() > 0
                && transport.protocol == target
                && transport.mayDeliver()
                && transport.scheduler.readyCount() == readyBefore);
        if (chunk.remaining() > 0) {
            inbox.putBack(chunk);
            transport.syncSoon();
        }
    }

    private static ByteBuffer bufferOf(BufferedProtocol target) throws Exception {
        ByteBuffer buffer = target.getBuffer(-1);
        if (!buffer.hasRemaining()) {
            throw new IllegalStateException(
                    "getBuffer returned " + buffer + ", which has no room; clear or compact it");
        }
        return buffer;
    }

    private void passOnEof(Protocol target) throws Exception {
        if (target instanceof BufferedProtocol buffered) {
            bufferOf(buffered);
        }
        if (!target.eofReceived() || wire.isPipe()) {
            transport.close();
        }
    }

    List<byte[]> takeUndelivered() {
        if (filling != null && filling.remaining() > 0) {
            inbox.putBack(new ArrayChunk(filling.takeAll()));
        }
        return inbox.takeAll();
    }
}
