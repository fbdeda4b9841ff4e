package io.asyncio.netty.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2StreamChannel;

/** Keeps an HTTP/2 stream from holding on to what the streams of its connection share. */
final class Http2Sharing {
    private Http2Sharing() {}

    /**
     * Takes {@code frame}, and returns its like with memory of its own. Data comes as a slice of the connection's read
     * buffer, for all of which each stream that kept a few bytes would have to count.
     */
    static Object withOwnMemory(Object frame, Channel stream) {
        if (!(frame instanceof Http2DataFrame data) || !data.content().isReadable()) {
            return frame;
        }
        try {
            ByteBuf own = stream.alloc().buffer(data.content().readableBytes()).writeBytes(data.content());
            return data.replace(own).stream(data.stream());
        } finally {
            data.release();
        }
    }

    /**
     * Until {@code stream} closes, its connection's window has room for all that may wait in the stream's own. That is
     * doubled, since Netty reopens a window only when half of it has been consumed.
     */
    static void widenConnectionFor(Http2StreamChannel stream) {
        Http2FrameCodec codec = stream.parent().pipeline().get(Http2FrameCodec.class);
        if (codec == null) {
            return;
        }
        var flow = codec.connection().local().flowController();
        var begun = codec.connection().stream(stream.stream().id());
        long window = Math.max(flow.initialWindowSize(), begun == null ? 0 : flow.initialWindowSize(begun));
        int room = Integer.MAX_VALUE - flow.initialWindowSize(codec.connection().connectionStream());
        int extra = (int) Math.min(2 * window, room);
        resize(stream.parent(), codec, extra);
        stream.closeFuture().addListener(closed -> resize(stream.parent(), codec, -extra));
    }

    private static void resize(Channel connection, Http2FrameCodec codec, int change) {
        if (!connection.isActive()) {
            return;
        }
        try {
            codec.connection()
                    .local()
                    .flowController()
                    .incrementWindowSize(codec.connection().connectionStream(), change);
            connection.flush();
        } catch (Http2Exception failure) {
            connection.pipeline().fireExceptionCaught(failure);
        }
    }
}
