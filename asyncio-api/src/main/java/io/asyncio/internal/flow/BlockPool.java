package io.asyncio.internal.flow;

import io.asyncio.internal.transport.InputHolder;

/** A loop's spare arrays for short input. Unlike a new array, the one that was used last is in the CPU's cache. */
final class BlockPool {
    /** Room for a packet, and too little to count against the budget. */
    static final int BLOCK_SIZE = (int) InputHolder.LEAST_COUNTED - 16;

    private final byte[][] spares = new byte[256][];
    private int count;

    byte[] take() {
        return count == 0 ? new byte[BLOCK_SIZE] : spares[--count];
    }

    /** Readers that outlive their loop may call this from several threads. Nobody takes a block then. */
    void giveBack(byte[] block) {
        int index = count;
        if (index < spares.length) {
            spares[index] = block;
            count = index + 1;
        }
    }
}
