package io.asyncio.netty;

import java.util.List;

/**
 * Runs a task with a {@link MessageStream} behind the codecs of a host's pipeline, as {@link StreamHandler} does with
 * bytes.
 *
 * <pre>{@code
 * pipeline.addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 20));
 * pipeline.addLast(new MessageHandler(FullHttpRequest.class, http -> {
 *     for (FullHttpRequest request; (request = http.receive()) != null; ) {
 *         http.send(answer(request));
 *     }
 * }));
 * }</pre>
 *
 * <p>Removing it from an open channel passes the messages not yet received to the next handler.
 */
public final class MessageHandler extends ProtocolHandler {
    /** A handler for one channel, whose messages must be of the type {@code inbound}. */
    @SuppressWarnings("TypeParameterNaming")
    public <In, Out> MessageHandler(Class<In> inbound, MessageStream.Session<In, Out> session) {
        super(MessageStream.protocol(session, inbound, List.of()));
    }
}
