package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReaderProtocol;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DuplexChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Protocol} on a host's stream channel. */
final class StreamGuest implements Guest {
    private final Protocol protocol;
    private @Nullable StreamTransport transport;
    private @Nullable RecvByteBufAllocator hostAllocator;
    private @Nullable SpareBuffer spareForReads;
    private boolean hostAutoRead;
    private boolean hostAutoClose;
    private boolean hostHalfClosure;

    StreamGuest(Protocol protocol) {
        this.protocol = requireNonNull(protocol, "protocol");
    }

    @Override
    public ChannelInboundHandler arrive(NettyLoop loop, ChannelHandlerContext ctx, @Nullable ProxyHeader header) {
        if (ctx.channel() instanceof DatagramChannel) {
            throw new IllegalStateException(protocol.getClass().getName() + " is for streams, but " + ctx.channel()
                    + " carries datagrams; give ProtocolHandler a DatagramProtocol");
        }
        ChannelConfig config = ctx.channel().config();
        hostAutoRead = config.isAutoRead();
        hostAutoClose = config.isAutoClose();
        hostHalfClosure = Boolean.TRUE.equals(config.getOption(ChannelOption.ALLOW_HALF_CLOSURE));
        ChannelWire.configure(config);
        ChannelWire wire = new ChannelWire(loop.io.scheduler(), loop.network.spareForWrites, true);
        wire.handlerAdded(ctx);
        spareForReads = loop.network.spareForReads;
        if (config.getRecvByteBufAllocator().getClass() == AdaptiveRecvByteBufAllocator.class) {
            AdaptiveRecvByteBufAllocator usual = config.getRecvByteBufAllocator();
            hostAllocator = usual;
            config.setRecvByteBufAllocator(
                    new ReadAllocator(spareForReads, wire::copiesInput).maxMessagesPerRead(usual.maxMessagesPerRead()));
        }
        UnixHalfClose.install(ctx.channel());
        wire.noteAddresses();
        if (header != null) {
            wire.noteAddresses(header);
        }
        if (ctx.channel() instanceof DuplexChannel socket && socket.isInputShutdown()) {
            // The event has passed. Later, because a decoder that is being removed may still hand on its bytes.
            loop.callSoon(() -> wire.userEventTriggered(ctx, ChannelInputShutdownEvent.INSTANCE));
        }
        boolean accepted = ctx.channel().parent() != null;
        StreamTransport.open(
                        loop.io, wire, new Arrival(), accepted ? TransportSettings.ACCEPTED : TransportSettings.CLIENT)
                .startReading();
        return wire;
    }

    /** Learns the transport before the protocol does, which may remove its handler inside {@code connectionMade}. */
    private final class Arrival implements Protocol {
        @Override
        public void connectionMade(Transport made) throws Exception {
            transport = (StreamTransport) made;
            made.setProtocol(protocol);
            protocol.connectionMade(made);
        }
    }

    /** A host's handler may pass a message on from a timer or a listener, with no read-complete event to follow. */
    @Override
    public void afterRead(Object message) {
        // The loop's spare buffer comes only from the channel's own read, which always ends with that event.
        if (!requireNonNull(spareForReads).is(message)) {
            requireNonNull(transport).readMayBeComplete();
        }
    }

    @Override
    public void leave(ChannelHandlerContext ctx) {
        StreamTransport leaving = requireNonNull(transport);
        if (leaving.isClosing()) {
            // It was asked to close, and finishes that through the context that it still has.
            return;
        }
        List<Object> unread = takeUnread(leaving);
        leaving.leave();
        ChannelWire wire = (ChannelWire) leaving.wire();
        wire.removeGate();
        ChannelConfig config = ctx.channel().config();
        config.setAutoClose(hostAutoClose);
        UnixHalfClose.remove(ctx.channel());
        if (hostAllocator != null) {
            config.setRecvByteBufAllocator(hostAllocator);
        }
        config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, hostHalfClosure);
        unread.forEach(ctx::fireChannelRead);
        if (!unread.isEmpty()) {
            ctx.fireChannelReadComplete();
        }
        if (!wire.hasInputEnded()) {
            // Only now, or a handler that holds messages back could pass them on ahead of ours.
            config.setAutoRead(hostAutoRead);
        } else if (hostHalfClosure) {
            ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        } else {
            // As Netty would have, but behind the output. From the front, since an encoder would frame an empty buffer.
            ctx.flush();
            ChannelHandlerContext front = ctx.pipeline().firstContext();
            (front != null ? front : ctx).writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flushed -> ctx.close());
        }
    }

    private static List<Object> takeUnread(StreamTransport leaving) {
        if (leaving.protocol() instanceof MessageProtocol<?, ?> messages) {
            return messages.leave();
        }
        List<byte[]> unread = new ArrayList<>();
        if (leaving.protocol() instanceof StreamReaderProtocol stream) {
            unread.add(stream.reader().readBuffered());
        }
        unread.addAll(leaving.takeUndelivered());
        return unread.stream()
                .filter(bytes -> bytes.length > 0)
                .<Object>map(Unpooled::wrappedBuffer)
                .toList();
    }
}
