package io.asyncio.netty.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2StreamChannel;

/**
 * Keeps an HTTP/2 stream's input from holding on to what the streams of its connection share. Frames that wait in a
 * channel with reading off use up the connection's window, and keep its read buffers. So a pause closes the stream's own
 * window instead, and takes in what is still to come.
 */
final class Http2Input {
    private final Http2StreamChannel channel;

    /** What has been taken from the size that Netty refills the window to. */
    private int withheld;

    Http2Input(Channel channel) {
        this.channel = (Http2StreamChannel) channel;
    }

    /** Takes {@code frame}, and returns its like with memory of its own. Data comes as a slice of a read buffer. */
    Object withOwnMemory(Object frame) {
        if (!(frame instanceof Http2DataFrame data) || !data.content().isReadable()) {
            return frame;
        }
        try {
            ByteBuf own = channel.alloc().buffer(data.content().readableBytes()).writeBytes(data.content());
            return data.replace(own).stream(data.stream());
        } finally {
            data.release();
        }
    }

    /** Each call closes it anew, since new settings add to every stream's window. */
    void setWindowOpen(boolean open) {
        if (open && withheld == 0) {
            return;
        }
        Http2FrameCodec codec = channel.parent().pipeline().get(Http2FrameCodec.class);
        Http2Connection connection = codec == null ? null : codec.connection();
        var stream =
                connection == null ? null : connection.stream(channel.stream().id());
        if (connection == null || stream == null || !stream.state().remoteSideOpen()) {
            return;
        }
        var flow = connection.local().flowController();
        int change = open ? withheld : -flow.initialWindowSize(stream);
        if (change == 0) {
            return;
        }
        withheld -= change;
        try {
            flow.incrementWindowSize(stream, change);
        } catch (Http2Exception failure) {
            channel.parent().pipeline().fireExceptionCaught(failure);
        }
        if (open) {
            channel.parent().flush();
        }
    }
}
