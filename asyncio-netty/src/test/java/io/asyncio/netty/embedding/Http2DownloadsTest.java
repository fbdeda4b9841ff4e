package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Future;
import io.asyncio.contract.Steps;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.support.ChildJvm;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What HTTP/2 streams hold while their peers are slow to take a reply. */
@Tag("embedding")
final class Http2DownloadsTest {
    @Test
    void aSendOfHttpContentWaitsForAClientThatDoesNotRead() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                int[] sent = {0};
                Future<Integer> count = getRunningLoop().createFuture();
                Channel connection = Http2Pair.connect(pipeline -> pipeline.addLast(
                        new Http2StreamFrameToHttpObjectCodec(true), new MessageHandler(Object.class, http -> {
                            http.send(new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK));
                            for (; sent[0] < 300; sent[0]++) {
                                http.send(new DefaultHttpContent(Unpooled.wrappedBuffer(new byte[32_000])));
                            }
                            http.send(LastHttpContent.EMPTY_LAST_CONTENT);
                        })));
                AsyncEvent go = new AsyncEvent();
                Http2Pair.open(
                                connection,
                                pipeline -> pipeline.addLast(new MessageHandler(Object.class, reply -> {
                                    go.await();
                                    count.setResult(Http2SharingTest.countData(reply));
                                })))
                        .writeAndFlush(Http2Pair.request(true));

                Steps.until(() -> sent[0] > 0, "nothing sent");
                assertTrue(Steps.onceStill(() -> sent[0]) < 15, sent[0] + " pieces were sent");
                go.set();
                assertEquals(300 * 32_000, count.await());
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"duplicate", "wrapper", "composite"})
    void oneLargeBodyForManyStreamsTakesItsMemoryOnce(String form) throws Exception {
        assumeTrue(!form.equals("wrapper")
                || Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(1)).hasMemoryAddress());
        List<String> flags = List.of("-Xmx48m", "-XX:MaxDirectMemorySize=200m", "-Dio.asyncio.outputBudget=70000000");
        try (ChildJvm child = ChildJvm.start(flags, Downloads.class, form)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertFalse(child.output().contains("Aborted") || child.output().contains("OutOfMemory"), child.output());
        }
    }

    @Test
    void aPeerThatIsSlowWithinOneFrameOutlastsThoseThatHaveStalled() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Dio.asyncio.outputBudget=10000000"), Steady.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertTrue(child.output().contains("Aborted"), child.output());
        }
    }

    static final class Steady {
        private static final int SIZE = 8_000_000;
        private static int received;

        public static void main(String[] arguments) throws Exception {
            List<MessageStream<?, ?>> served = new ArrayList<>();
            try (Host host = Host.start()) {
                host.run(() -> {
                    Consumer<ChannelPipeline> server =
                            pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                                served.add(stream);
                                stream.send(Http2Pair.response());
                                stream.send(new DefaultHttp2DataFrame(
                                        Unpooled.buffer(SIZE).writeZero(SIZE), true));
                            }));
                    Channel crowded = Http2Pair.connect(server);
                    Http2Pair.open(
                                    Http2Pair.connect(server),
                                    pipeline -> pipeline.addLast(new MessageHandler(Object.class, reply -> {
                                        for (Object frame; (frame = reply.receive()) != null; ) {
                                            received += frame instanceof Http2DataFrame data
                                                    ? data.content().readableBytes()
                                                    : 0;
                                            if (served.size() < 3) {
                                                sleep(Duration.ofMillis(10));
                                            }
                                        }
                                    })))
                            .writeAndFlush(Http2Pair.request(true));
                    Steps.until(() -> received > 300_000, "the download not begun");
                    for (int i = 0; i < 2; i++) {
                        Http2Pair.open(
                                        crowded,
                                        pipeline -> pipeline.channel().config().setAutoRead(false))
                                .writeAndFlush(Http2Pair.request(true));
                    }
                    Steps.until(() -> received == SIZE, "the download cut short");
                    served.forEach(stream -> stream.transport().abort());
                });
            }
        }
    }

    static final class Downloads {
        public static void main(String[] arguments) throws Exception {
            ByteBuffer memory = ByteBuffer.allocateDirect(60_000_000);
            ByteBuf shared = Unpooled.wrappedBuffer(memory);
            Supplier<ByteBuf> body = () -> switch (arguments[0]) {
                case "duplicate" -> shared.retainedDuplicate();
                case "wrapper" -> Unpooled.wrappedBuffer(memory);
                default -> Unpooled.wrappedBuffer(Unpooled.buffer().writeLong(1), shared.retainedDuplicate());
            };
            List<MessageStream<?, ?>> served = new ArrayList<>();
            try (Host host = Host.start()) {
                host.run(() -> {
                    Channel connection =
                            Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                                served.add(stream);
                                stream.send(Http2Pair.response());
                                stream.send(new DefaultHttp2DataFrame(body.get(), true));
                            })));
                    for (int i = 0; i < 90; i++) {
                        Http2Pair.open(
                                        connection,
                                        pipeline -> pipeline.channel().config().setAutoRead(false))
                                .writeAndFlush(Http2Pair.request(true));
                    }
                    Steps.until(() -> served.size() == 90, "streams not served");
                    Steps.settle();
                    assertTrue(
                            served.stream().allMatch(stream -> stream.channel().isOpen()));
                    served.forEach(stream -> stream.transport().abort());
                });
            }
        }
    }
}
