package io.asyncio.netty;

/** Takes what a pipeline of codecs gives, in place of a transport, which knows only bytes. */
interface MessageSink {
    /** The sink now owns {@code message}. */
    void messageReceived(Object message);

    /** The caller keeps its reference to {@code event}. */
    void eventReceived(Object event);

    /**
     * The connection has failed, as the transport will tell. A decoder takes any end of the input for the end of its last
     * message, so no message that follows is known to be whole.
     */
    void inputCut();

    /** A handler failed, and the connection itself is sound. */
    void codecFailed(Throwable cause);
}
