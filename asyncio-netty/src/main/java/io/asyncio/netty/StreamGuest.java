package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReaderProtocol;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Protocol} on a host's stream channel. */
final class StreamGuest implements Guest {
    private final Protocol protocol;
    private @Nullable StreamTransport transport;
    private boolean hostAutoRead;
    private boolean hostAutoClose;
    private boolean hostHalfClosure;

    StreamGuest(Protocol protocol) {
        this.protocol = requireNonNull(protocol, "protocol");
    }

    @Override
    public ChannelInboundHandler arrive(NettyLoop loop, ChannelHandlerContext ctx) {
        if (ctx.channel() instanceof DatagramChannel) {
            throw new IllegalStateException(protocol.getClass().getName() + " is for streams, but " + ctx.channel()
                    + " carries datagrams; give ProtocolHandler a DatagramProtocol");
        }
        ChannelConfig config = ctx.channel().config();
        hostAutoRead = config.isAutoRead();
        hostAutoClose = config.isAutoClose();
        hostHalfClosure = Boolean.TRUE.equals(config.getOption(ChannelOption.ALLOW_HALF_CLOSURE));
        ChannelWire.configure(config);
        ChannelWire wire = new ChannelWire(loop.io.scheduler(), true);
        wire.handlerAdded(ctx);
        wire.noteAddresses();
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
    public void afterRead() {
        requireNonNull(transport).readMayBeComplete();
    }

    @Override
    public void leave(ChannelHandlerContext ctx) {
        StreamTransport leaving = requireNonNull(transport);
        boolean closing = leaving.isClosing();
        List<byte[]> unread = new ArrayList<>();
        if (leaving.protocol() instanceof StreamReaderProtocol stream) {
            unread.add(stream.reader().readBuffered());
        }
        unread.addAll(leaving.takeUndelivered());
        if (closing) {
            // It was asked to close, and finishes that through the context that it still has.
            return;
        }
        leaving.leave();
        ChannelConfig config = ctx.channel().config();
        config.setAutoClose(hostAutoClose);
        config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, hostHalfClosure);
        boolean inputEnded = ((ChannelWire) leaving.wire()).hasInputEnded();
        if (!inputEnded) {
            config.setAutoRead(hostAutoRead);
        }
        unread.removeIf(bytes -> bytes.length == 0);
        unread.forEach(bytes -> ctx.fireChannelRead(Unpooled.wrappedBuffer(bytes)));
        if (!unread.isEmpty()) {
            ctx.fireChannelReadComplete();
        }
        if (inputEnded && hostHalfClosure) {
            ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        } else if (inputEnded) {
            ctx.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flushed -> ctx.close());
        }
    }
}
