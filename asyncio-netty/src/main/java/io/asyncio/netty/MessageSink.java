package io.asyncio.netty;

/** Takes what a pipeline of codecs gives, in place of a transport, which knows only bytes. */
interface MessageSink {
    /** The sink now owns {@code message}. */
    void messageReceived(Object message);

    void eventReceived(Object event);

    /** A handler failed, and the connection itself is sound. */
    void codecFailed(Throwable cause);
}
