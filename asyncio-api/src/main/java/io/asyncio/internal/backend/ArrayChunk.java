package io.asyncio.internal.backend;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A chunk that owns its array. */
public final class ArrayChunk implements Chunk {
    private final byte[] bytes;
    private int position;

    public ArrayChunk(byte[] bytes) {
        this.bytes = bytes;
    }

    @Override
    public int remaining() {
        return bytes.length - position;
    }

    @Override
    public Chunk keep() {
        return this;
    }

    @Override
    public ByteBuffer take(int count) {
        position += count;
        return ByteBuffer.wrap(bytes, position - count, count);
    }

    @Override
    public byte[] takeAll() {
        byte[] rest = position == 0 ? bytes : Arrays.copyOfRange(bytes, position, bytes.length);
        position = bytes.length;
        return rest;
    }
}
