package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.contract.Steps;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A {@link MessageStream} on an HTTP/2 stream channel: END_STREAM is the end, and all else a cut. */
@Tag("embedding")
@Tag("E7")
final class Http2Test {
    private static Http2DataFrame data(int size, boolean endStream) {
        return new DefaultHttp2DataFrame(Unpooled.wrappedBuffer(new byte[size]), endStream);
    }

    /** How much data came, and how it ended. */
    private static String drain(MessageStream<Object, Object> stream) {
        long count = 0;
        try {
            for (Object frame; (frame = stream.receive()) != null; ) {
                count +=
                        frame instanceof ByteBufHolder holder ? holder.content().readableBytes() : 0;
            }
            return count + " and an end";
        } catch (IOException cut) {
            return count + " and a cut";
        }
    }

    @ParameterizedTest
    @CsvSource({
        "END_STREAM, false, 500 and an end",
        "END_STREAM, true, 500 and an end",
        "RST_STREAM, false, 500 and a cut",
        "RST_STREAM, true, 500 and a cut",
        "connection, false, 500 and a cut",
        "connection, true, 500 and a cut"
    })
    void anUploadEndsOnlyWithEndStream(String how, boolean httpObjects, String expected) throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Future<String> seen = getRunningLoop().createFuture();
                Channel connection = Http2Pair.connect(pipeline -> {
                    if (httpObjects) {
                        pipeline.addLast(new Http2StreamFrameToHttpObjectCodec(true));
                    }
                    pipeline.addLast(new MessageHandler(Object.class, stream -> seen.setResult(drain(stream))));
                });
                Channel upload = Http2Pair.open(connection, pipeline -> {});
                upload.write(Http2Pair.request(false));
                await(upload.writeAndFlush(data(500, how.equals("END_STREAM"))));
                if (how.equals("RST_STREAM")) {
                    upload.writeAndFlush(new DefaultHttp2ResetFrame(Http2Error.CANCEL));
                } else if (how.equals("connection")) {
                    connection.pipeline().firstContext().close();
                }
                assertEquals(expected, seen.await());
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"returns, 300000 and an end", "ends, 300000 and an end", "throws, a cut", "resets, a cut"})
    void aReplyEndsOnlyIfItsSessionMeantThat(String how, String expected) throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                var reports = Steps.catchReports();
                Channel connection =
                        Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            stream.send(Http2Pair.response());
                            stream.send(data(300_000, how.equals("ends")));
                            if (how.equals("throws")) {
                                throw new IllegalStateException("broken");
                            } else if (how.equals("resets")) {
                                stream.transport().reset();
                            }
                        })));
                // The request has not ended, so the server must stop it without spoiling the reply.
                Future<String> seen = getRunningLoop().createFuture();
                Http2Pair.open(
                        connection,
                        pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            stream.send(Http2Pair.request(false));
                            seen.setResult(drain(stream));
                        })));
                assertTrue(seen.await().endsWith(expected), seen.result());
                assertEquals(how.equals("throws") ? 1 : 0, reports.size());
            });
        }
    }

    @Test
    void aSessionThatDoesNotReceiveHoldsItsPeerBackAndLosesNothing() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                AsyncEvent go = new AsyncEvent();
                Future<String> seen = getRunningLoop().createFuture();
                Channel connection =
                        Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            go.await();
                            seen.setResult(drain(stream));
                        })));
                Channel upload = Http2Pair.open(connection, pipeline -> {});
                int[] taken = {0};
                upload.write(Http2Pair.request(false));
                for (int i = 1; i <= 200; i++) {
                    upload.writeAndFlush(data(16_000, i == 200)).addListener(done -> taken[0]++);
                }
                Steps.until(() -> taken[0] >= 4, "too few frames taken");
                assertTrue(Steps.onceStill(() -> taken[0]) < 20, taken[0] + " frames were taken");
                go.set();
                assertEquals("3200000 and an end", seen.await());
            });
        }
    }

    @Test
    void aHandlerThatIsAddedAfterTheRequestHasEndedFindsThatEnd() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Future<String> seen = getRunningLoop().createFuture();
                Channel connection = Http2Pair.connect(pipeline -> pipeline.addLast(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext ctx, Object headers) {
                        pipeline.addLast(new MessageHandler(Object.class, stream -> seen.setResult(drain(stream))));
                        ctx.fireChannelRead(headers);
                    }
                }));
                Http2Pair.open(connection, pipeline -> {}).writeAndFlush(Http2Pair.request(true));
                assertEquals("0 and an end", seen.await());
            });
        }
    }

    @Test
    void aCutReachesThePeerThoughTheLastFrameIsQueuedAndAWholeRequestIsNoDeparture() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                ByteBuf reply = Unpooled.buffer().writeZero(1 << 20);
                Channel connection =
                        Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            assertEquals("0 and an end", drain(stream));
                            Task<Void> departure = createTask(stream::awaitEndOfInput);
                            stream.transport().setWriteBufferLimits(WriteBufferLimits.ofHigh(Long.MAX_VALUE));
                            stream.send(Http2Pair.response());
                            stream.send(new DefaultHttp2DataFrame(reply, true));
                            Steps.settle();
                            assertFalse(departure.isDone());
                            stream.transport().abort();
                            departure.await();
                        })));
                Future<Object> reset = getRunningLoop().createFuture();
                Channel download = Http2Pair.open(connection, pipeline -> {
                    pipeline.channel().config().setAutoRead(false);
                    pipeline.addLast(new ChannelInboundHandlerAdapter() {
                        @Override
                        public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
                            reset.trySetResult(event);
                        }
                    });
                });
                download.writeAndFlush(Http2Pair.request(true));
                assertInstanceOf(Http2ResetFrame.class, reset.await());
                assertEquals(0, reply.refCnt());
                await(download.close());
            });
        }
    }
}
