package io.asyncio.netty.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.net.SocketException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** How one HTTP/2 stream ends: END_STREAM is the end, and all else a cut. It loads only for a channel that is one. */
final class Http2Stream {
    private static final int LONG_FRAME = 16 * 1024;

    final Http2Input input;

    private final Http2StreamChannel channel;

    /** The content of the long frames that wait for the peer's window, the oldest first. */
    private @Nullable ArrayDeque<ByteBuf> underWay;

    private long sentOfLongFrames;
    private boolean begun;
    private boolean endSent;
    private @Nullable SocketException reset;

    Http2Stream(Channel channel) {
        this.channel = (Http2StreamChannel) channel;
        this.input = new Http2Input(channel);
    }

    boolean ends(Object frame) {
        return (frame instanceof Http2DataFrame data && data.isEndStream())
                || (frame instanceof Http2HeadersFrame headers && headers.isEndStream());
    }

    /** Whether the peer's end has reached the connection. Frames may still wait in the channel, unless it is reading. */
    boolean peerHasEnded() {
        return channel.stream().state() == io.netty.handler.codec.http2.Http2Stream.State.HALF_CLOSED_REMOTE;
    }

    /** The channel outlives the stream while frames wait in it, and Netty then takes a write for a misuse. */
    boolean isGone() {
        return channel.stream().state() == io.netty.handler.codec.http2.Http2Stream.State.CLOSED;
    }

    void noteWrite(Object frame) {
        begun |= frame instanceof Http2HeadersFrame || frame instanceof Http2DataFrame;
        endSent |= ends(frame);
    }

    void write(ChannelHandlerContext front, Object frame, ChannelPromise promise) {
        if (!(frame instanceof Http2DataFrame data) || data.content().readableBytes() <= LONG_FRAME) {
            front.write(frame, promise);
            return;
        }
        ArrayDeque<ByteBuf> contents = underWay != null ? underWay : new ArrayDeque<>();
        underWay = contents;
        // A view that no pool will hand out again, so its index can be read after its release.
        ByteBuf content = data.content().slice();
        contents.add(content);
        front.write(data.replace(content), promise.unvoid())
                .addListener(done -> sentOfLongFrames += contents.remove().readerIndex());
    }

    /** Netty tells of no progress within a frame, and a slow peer must not seem to have stalled. */
    long progress() {
        ByteBuf oldest = underWay == null ? null : underWay.peek();
        return sentOfLongFrames + (oldest == null ? 0 : oldest.readerIndex());
    }

    /** Netty's close sends no reset once both sides have asked for their end, though ours may still be queued. */
    void cancel(ChannelHandlerContext front) {
        if (endSent && channel.isOpen() && !isGone()) {
            front.writeAndFlush(new DefaultHttp2ResetFrame(Http2Error.CANCEL));
        }
    }

    /** A reset overtakes the frames that wait, so it is told when the channel closes behind them. */
    void noteEvent(Object event) {
        if (event instanceof Http2ResetFrame frame) {
            reset = new SocketException("The peer reset the HTTP/2 stream, with the code " + frame.errorCode());
        }
    }

    SocketException cut() {
        return reset != null ? reset : new SocketException("The HTTP/2 stream was lost before its END_STREAM");
    }

    /** The connection's own failures are no {@code IOException}s to Netty. */
    Throwable normalise(Throwable cause) {
        return cause instanceof Http2Exception
                ? new SocketException("The HTTP/2 stream failed: " + cause.getMessage()).initCause(cause)
                : cause;
    }

    /** Returns null if the end has been sent, or cannot be: a stream must begin with headers. */
    @Nullable
    ChannelFuture sendEnd(ChannelHandlerContext front) {
        if (endSent || !channel.stream().state().localSideOpen() || !(begun || wasBegunByHost())) {
            return null;
        }
        endSent = true;
        return front.writeAndFlush(new DefaultHttp2DataFrame(true));
    }

    private boolean wasBegunByHost() {
        Http2FrameCodec codec = channel.parent().pipeline().get(Http2FrameCodec.class);
        var stream = codec == null
                ? null
                : codec.connection().stream(channel.stream().id());
        return stream != null && stream.isHeadersSent();
    }

    /** A server that has answered in full tells its client to stop sending, and that this is no failure. */
    void stopPeer(ChannelHandlerContext front) {
        if (endSent
                && channel.isOpen()
                && channel.parent().parent() != null
                && channel.stream().state().remoteSideOpen()) {
            front.writeAndFlush(new DefaultHttp2ResetFrame(Http2Error.NO_ERROR));
        }
    }
}
