package io.asyncio.internal.transport;

/** How far the end of one direction of a stream has come. */
enum Eof {
    NOT_YET,
    /** Behind the bytes that are held. */
    WAITING,
    PASSED_ON
}
