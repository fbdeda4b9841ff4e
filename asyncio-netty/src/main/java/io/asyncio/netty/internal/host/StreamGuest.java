package io.asyncio.netty.internal.host;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Protocol;
import io.asyncio.netty.internal.wire.ChannelWire;
import io.asyncio.netty.internal.wire.ReadAllocator;
import io.asyncio.netty.internal.wire.WireKit;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DuplexChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Protocol} on a host's stream channel. */
public final class StreamGuest implements Guest {
    /** Until it arrives. */
    private @Nullable Protocol waiting;

    private @Nullable StreamTransport transport;
    private @Nullable ReadAllocator allocator;
    private boolean hostAutoRead;
    private boolean hostAutoClose;
    private boolean hostHalfClosure;

    public StreamGuest(Protocol protocol) {
        this.waiting = requireNonNull(protocol, "protocol");
    }

    @Override
    public void announce(Supplier<WireKit> kit, Channel channel) {
        if (channel instanceof DuplexChannel) {
            allocator = ReadAllocator.install(kit.get(), channel);
        }
    }

    @Override
    public ChannelInboundHandler arrive(WireKit kit, ChannelHandlerContext ctx, @Nullable ProxyHeader header)
            throws Exception {
        Protocol protocol = requireNonNull(waiting);
        waiting = null;
        if (ctx.channel() instanceof DatagramChannel) {
            throw new IllegalStateException(protocol.getClass().getName() + " is for streams, but " + ctx.channel()
                    + " carries datagrams; give ProtocolHandler a DatagramProtocol");
        }
        ChannelConfig config = ctx.channel().config();
        hostAutoRead = config.isAutoRead();
        hostAutoClose = config.isAutoClose();
        hostHalfClosure = Boolean.TRUE.equals(config.getOption(ChannelOption.ALLOW_HALF_CLOSURE));
        ChannelWire.configure(config);
        // The socket may linger, and is not to keep the transport alive.
        TransportSettings settings = (ctx.channel().parent() != null
                        ? TransportSettings.ACCEPTED
                        : TransportSettings.CLIENT)
                .withWhenLost(() -> transport = null);
        ChannelWire wire = new ChannelWire(kit, true, settings.stallTimeout());
        wire.handler().handlerAdded(ctx);
        if (allocator != null) {
            allocator.serve(wire);
        }
        StreamTransport made = new StreamTransport(kit.scheduler(), wire, settings);
        transport = made;
        if (header != null) {
            wire.describe(header.destination(), header.source());
        }
        made.open(protocol);
        made.startReading();
        return wire.handler();
    }

    @Override
    public void leave(ChannelHandlerContext ctx) {
        if (allocator != null) {
            allocator.remove();
        }
        StreamTransport leaving = transport;
        if (leaving == null || leaving.isClosing()) {
            // One that was asked to close finishes that through the context that it still has.
            return;
        }
        List<Object> unread = new ArrayList<>();
        for (Arrival piece : leaving.takeUnread()) {
            unread.add(
                    piece instanceof Message message
                            ? message.value()
                            : Unpooled.wrappedBuffer(((Chunk) piece).takeAll()));
        }
        leaving.leave();
        ChannelWire wire = (ChannelWire) leaving.wire();
        wire.leave();
        ChannelConfig config = ctx.channel().config();
        config.setAutoClose(hostAutoClose);
        config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, hostHalfClosure);
        Guest.passOn(unread, ctx);
        if (!wire.hasInputEnded() || !(ctx.channel() instanceof DuplexChannel)) {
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
}
