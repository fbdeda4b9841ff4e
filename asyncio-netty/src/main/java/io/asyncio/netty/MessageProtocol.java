package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.ErrorReport;
import io.asyncio.ExceptionGroup;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The protocol behind a {@link MessageStream}. Messages go round the transport, which knows only bytes; it still
 * decides when the channel reads, flushes and closes, so servers, limits and shutdown treat the connection as any other.
 */
@SuppressWarnings("TypeParameterNaming")
final class MessageProtocol<In, Out> implements Protocol {
    private final Class<In> inbound;
    private final List<ChannelHandler> codecs;
    private final MessageStream.@Nullable Session<In, Out> session;
    private @Nullable Parts<In, Out> parts;
    private @Nullable RuntimeException setUpFailure;
    private @Nullable Throwable lossCause;

    private record Parts<In, Out>(MessageStream<In, Out> stream, MessageInput<In> input, MessageOutput output) {}

    MessageProtocol(
            Class<In> inbound,
            List<? extends ChannelHandler> codecs,
            MessageStream.@Nullable Session<In, Out> session) {
        this.inbound = requireNonNull(inbound, "inbound");
        this.codecs = List.copyOf(codecs);
        this.session = session;
    }

    MessageStream<In, Out> stream() {
        if (setUpFailure != null) {
            throw setUpFailure;
        }
        return parts().stream;
    }

    /** Nobody will take the stream, which may have messages already. */
    void abandon() {
        if (parts != null) {
            parts.stream.close();
        }
    }

    private Parts<In, Out> parts() {
        return requireNonNull(parts);
    }

    @Override
    public void connectionMade(Transport made) {
        if (!(made instanceof StreamTransport transport && transport.wire() instanceof ChannelWire wire)) {
            throw new IllegalStateException("A MessageStream needs a Netty channel, and " + made + " has none;"
                    + " run it on a NettyLoop, or in a test put a MessageHandler in an EmbeddedChannel");
        }
        Scheduler scheduler = NettyLoop.running().io.scheduler();
        MessageInput<In> input = new MessageInput<>(scheduler, transport, wire.gate(), inbound);
        ChannelHandlerContext ctx = wire.divertTo(input);
        MessageOutput output = new MessageOutput(scheduler, transport, ctx);
        MessageStream<In, Out> stream = new MessageStream<>(scheduler, transport, input, output);
        parts = new Parts<>(stream, input, output);
        try {
            if (!codecs.isEmpty()) {
                addCodecs(ctx, transport.takeUndelivered(), wire.hasInputEnded());
            } else {
                transport.takeUndelivered().forEach(bytes -> input.messageReceived(Unpooled.wrappedBuffer(bytes)));
            }
        } catch (RuntimeException unfit) {
            // Such as a handler that is in another pipeline already. A client hears of it from its connect.
            setUpFailure = unfit;
            stream.close();
            if (session != null) {
                throw unfit;
            }
        }
        MessageStream.Session<In, Out> body = session;
        if (body != null) {
            Asyncio.createTask(() -> body.run(stream)).addDoneCallback(this::sessionEnded);
        }
    }

    /** The channel is active already, and may have had input, so the codecs are told what they missed. */
    private void addCodecs(ChannelHandlerContext end, List<byte[]> earlyInput, boolean inputEnded) {
        ChannelPipeline pipeline = end.pipeline();
        ChannelHandler marker = new ChannelInboundHandlerAdapter();
        ChannelHandlerContext start =
                pipeline.addBefore(end.name(), null, marker).context(marker);
        try {
            codecs.forEach(codec -> pipeline.addBefore(end.name(), null, codec));
            start.fireChannelActive();
            earlyInput.forEach(bytes -> start.fireChannelRead(Unpooled.wrappedBuffer(bytes)));
            if (!earlyInput.isEmpty()) {
                start.fireChannelReadComplete();
            }
            if (inputEnded) {
                start.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
            }
        } finally {
            pipeline.remove(marker);
        }
    }

    private void sessionEnded(Future<?> task) {
        Throwable failure = task.isCancelled() ? null : task.exception();
        Transport transport = stream().transport();
        if (failure != null && !isConnectionsOwn(failure)) {
            task.loop()
                    .callExceptionHandler(ErrorReport.of("The session of " + transport + " failed", failure)
                            .withFuture(task)
                            .withConnection(this, transport));
        }
        stream().close();
    }

    private boolean isConnectionsOwn(Throwable failure) {
        if (failure instanceof ExceptionGroup group) {
            return group.exceptions().stream().allMatch(this::isConnectionsOwn);
        }
        return (failure == lossCause && failure instanceof IOException)
                || (failure instanceof StreamEndedException ended
                        && ended.transport == stream().transport());
    }

    /** The stream's handler has left the pipeline: gives up the messages that were not received. */
    List<Object> leave() {
        return parts().input.leave();
    }

    @Override
    public boolean eofReceived() {
        parts().input.end(null);
        return true;
    }

    @Override
    public void pauseWriting() {
        parts().output.setPaused(true);
    }

    @Override
    public void resumeWriting() {
        parts().output.setPaused(false);
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
        lossCause = cause;
        if (parts != null) {
            parts.input.lose(cause);
            parts.output.lose(cause);
        }
    }
}
