package io.asyncio.netty.contract;

import io.asyncio.contract.CallbackFailureContract;
import io.asyncio.contract.CutContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.FlowControlContract;
import io.asyncio.contract.Recorder;
import io.asyncio.contract.StreamFormatsContract;
import io.asyncio.contract.StreamsContract;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.embedding.Http2Pair;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.util.ReferenceCountUtil;

/** Both ends are {@link ProtocolHandler}s on one HTTP/2 stream, whose data frames carry the bytes. */
final class Http2ContractTest
        implements CutContract, StreamsContract, StreamFormatsContract, FlowControlContract, CallbackFailureContract {
    private static final class DataFrames extends ChannelDuplexHandler {
        private final Object headers;

        DataFrames(Object headers) {
            this.headers = headers;
        }

        @Override
        public void channelActive(ChannelHandlerContext ctx) {
            ctx.writeAndFlush(headers);
            ctx.fireChannelActive();
        }

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object frame) {
            if (frame instanceof Http2DataFrame data && data.content().isReadable()) {
                ctx.fireChannelRead(data.content());
            } else {
                ReferenceCountUtil.release(frame);
            }
        }

        @Override
        public void write(ChannelHandlerContext ctx, Object bytes, ChannelPromise promise) {
            ctx.write(new DefaultHttp2DataFrame((ByteBuf) bytes), promise);
        }
    }

    @Override
    public Fixture fixture() {
        return new AttachedFixture(IoBackend.NIO) {
            @Override
            public void pair(Recorder near, Recorder far) throws Exception {
                var connection = Http2Pair.connect(
                        pipeline -> pipeline.addLast(new DataFrames(Http2Pair.response()), new ProtocolHandler(near)));
                Http2Pair.open(
                        connection,
                        pipeline ->
                                pipeline.addLast(new DataFrames(Http2Pair.request(false)), new ProtocolHandler(far)));
                near.awaitEvent("made");
                far.awaitEvent("made");
            }

            @Override
            public boolean abortLooksOrderly() {
                return false;
            }
        };
    }
}
