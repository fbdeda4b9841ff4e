package io.asyncio.internal.raw;

import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;

/** The two things to wait for on a channel, in the order in which they are served. */
public enum Readiness {
    READ(SelectionKey.OP_READ | SelectionKey.OP_ACCEPT),
    WRITE(SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT);

    private final int operations;

    Readiness(int operations) {
        this.operations = operations;
    }

    int operationsOf(SelectableChannel channel) {
        return operations & channel.validOps();
    }
}
