package io.asyncio.internal.transport;

/** How far the end of one direction of a stream has come. */
enum End {
    NONE,
    /** It waits behind what is queued. */
    WAITING,
    PASSED;

    /** A second end changes nothing. */
    End added() {
        return this == NONE ? WAITING : this;
    }
}
