package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.contract.Steps;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.NettyLoop;
import io.asyncio.support.ChildJvm;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2SettingsFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The streams of one HTTP/2 connection share its window and its read buffers. */
@Tag("embedding")
final class Http2SharingTest {
    private static void upload(Channel connection, int streams, int frames, int frameSize) throws Exception {
        List<Channel> uploads = new ArrayList<>();
        while (uploads.size() < streams) {
            Channel stream = Http2Pair.open(connection, pipeline -> {});
            await(stream.writeAndFlush(Http2Pair.request(false)));
            uploads.add(stream);
        }
        uploads.forEach(stream -> sendOneByOne(stream, frames, new byte[frameSize]));
    }

    /** Netty would join frames that wait together. */
    private static void sendOneByOne(Channel stream, int left, byte[] data) {
        stream.writeAndFlush(new DefaultHttp2DataFrame(Unpooled.wrappedBuffer(data), left == 1))
                .addListener(sent -> {
                    if (sent.isSuccess() && left > 1) {
                        stream.eventLoop().execute(() -> sendOneByOne(stream, left - 1, data));
                    }
                });
    }

    static int countData(MessageStream<Object, Object> stream) throws IOException {
        int count = 0;
        for (Object frame; (frame = stream.receive()) != null; ) {
            count += frame instanceof Http2DataFrame data ? data.content().readableBytes() : 0;
        }
        return count;
    }

    @Test
    void sessionsThatDoNotReceiveHoldNoOtherStreamBack() throws Exception {
        int busy = 5;
        try (Host host = Host.start()) {
            host.run(() -> {
                AsyncEvent go = new AsyncEvent();
                List<MessageStream<?, ?>> streams = new ArrayList<>();
                List<Integer> counts = new ArrayList<>();
                Channel connection =
                        Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            streams.add(stream);
                            if (streams.size() <= busy) {
                                go.await();
                            }
                            counts.add(countData(stream));
                        })));
                upload(connection, busy, 40, 10_000);
                Steps.until(
                        () -> streams.size() == busy
                                && streams.stream()
                                        .noneMatch(stream -> stream.transport().isReading()),
                        "a busy stream still reading");

                upload(connection, 1, 100, 10_000);
                Steps.until(() -> counts.contains(1_000_000), counts);

                go.set();
                Steps.until(
                        () -> streams.stream()
                                .noneMatch(stream -> stream.channel().isOpen()),
                        counts);
                assertEquals(busy, Collections.frequency(counts, 400_000));
            });
        }
    }

    @Test
    void settingsThatGrowEveryWindowReopenNoPausedStreamForGood() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                AsyncEvent go = new AsyncEvent();
                Future<MessageStream<?, ?>> begun = getRunningLoop().createFuture();
                Future<Integer> count = getRunningLoop().createFuture();
                Channel connection =
                        Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            begun.setResult(stream);
                            go.await();
                            count.setResult(countData(stream));
                        })));
                Channel upload = Http2Pair.open(connection, pipeline -> {});
                int[] taken = {0};
                upload.write(Http2Pair.request(false));
                for (int i = 1; i <= 500; i++) {
                    upload.writeAndFlush(new DefaultHttp2DataFrame(Unpooled.wrappedBuffer(new byte[10_000]), i == 500))
                            .addListener(done -> taken[0]++);
                }
                MessageStream<?, ?> paused = begun.await();
                Steps.until(() -> !paused.transport().isReading(), "the stream still reading");

                Http2Settings larger = new Http2Settings().initialWindowSize(500_000);
                await(paused.channel().parent().writeAndFlush(new DefaultHttp2SettingsFrame(larger)));

                assertTrue(Steps.onceStill(() -> taken[0]) < 100, taken[0] + " frames were taken");
                go.set();
                assertEquals(5_000_000, count.await());
            });
        }
    }

    @Test
    void aSessionThatHasStoppedReadingStillLearnsOfAReset() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Future<MessageStream<?, ?>> begun = getRunningLoop().createFuture();
                Future<Void> noticed = getRunningLoop().createFuture();
                Channel connection =
                        Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                            begun.setResult(stream);
                            stream.awaitEndOfInput();
                            noticed.setResult(null);
                        })));
                Channel upload = Http2Pair.open(connection, pipeline -> {});
                upload.write(Http2Pair.request(false));
                sendOneByOne(upload, 100, new byte[10_000]);
                MessageStream<?, ?> paused = begun.await();
                Steps.until(() -> !paused.transport().isReading(), "the stream still reading");
                Steps.settle();

                upload.close();

                Steps.until(noticed::isDone, "the reset unnoticed");
            });
        }
    }

    @Test
    void framesOfOneByteCannotExhaustTheHeap() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"), Crumbs.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertTrue(child.output().contains("Aborted"), child.output());
        }
    }

    static final class Crumbs {
        public static void main(String[] arguments) throws Exception {
            try (Host host = Host.start()) {
                host.run(() -> {
                    Channel connection = Http2Pair.connect(pipeline ->
                            pipeline.addLast(new MessageHandler(Object.class, MessageStream::awaitEndOfInput)));
                    for (int i = 0; i < 5; i++) {
                        Channel upload = Http2Pair.open(connection, pipeline -> {});
                        upload.write(Http2Pair.request(false));
                        for (int frame = 1; frame <= 50_000; frame++) {
                            Object crumb = new DefaultHttp2DataFrame(Unpooled.wrappedBuffer(new byte[1]));
                            NettyLoop.onLoop(() -> upload.writeAndFlush(crumb));
                            if (frame % 500 == 0) {
                                sleep(Duration.ofMillis(1));
                            }
                        }
                    }
                });
            }
        }
    }

    /** The first case is within the budget, and the second within its hard limit. */
    @ParameterizedTest
    @CsvSource({"50, 50, 1000", "10, 64, 16000"})
    void healthyUploadsAllArriveUnderASmallBudget(String streams, String frames, String frameSize) throws Exception {
        List<String> flags = List.of("-Dio.asyncio.outputBudget=6000000");
        try (ChildJvm child = ChildJvm.start(flags, Uploads.class, streams, frames, frameSize)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertTrue(!child.output().contains("Aborted"), child.output());
        }
    }

    @ParameterizedTest
    @CsvSource({"5000000, false", "1000000, true"})
    void sessionsThatWaitForALaterOneAreServedOrResetAndNeverHang(long budget, boolean resets) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Dio.asyncio.outputBudget=" + budget), Sleepers.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertEquals(resets, child.output().contains("Aborted"), child.output());
        }
    }

    static final class Sleepers {
        private static final int STREAMS = 50;
        private static int begun;
        private static int ended;

        public static void main(String[] arguments) throws Exception {
            try (Host host = Host.start()) {
                host.run(() -> {
                    AsyncEvent go = new AsyncEvent();
                    Channel connection =
                            Http2Pair.connect(pipeline -> pipeline.addLast(new MessageHandler(Object.class, stream -> {
                                try {
                                    if (++begun <= STREAMS) {
                                        go.await();
                                    }
                                    assertEquals(300_000, countData(stream));
                                    go.set();
                                } finally {
                                    ended++;
                                }
                            })));
                    List<?> reports = Steps.catchReports();
                    for (int i = 0; i <= STREAMS; i++) {
                        upload(connection, 1, 30, 10_000);
                        Steps.settle();
                    }
                    Steps.until(() -> ended > STREAMS, "sessions still waiting");
                    assertEquals(List.of(), reports);
                });
            }
        }
    }

    static final class Uploads {
        public static void main(String[] arguments) throws Exception {
            int streams = Integer.parseInt(arguments[0]);
            int frames = Integer.parseInt(arguments[1]);
            int frameSize = Integer.parseInt(arguments[2]);
            List<Integer> sizes = new ArrayList<>();
            try (Host host = Host.start()) {
                host.run(() -> {
                    Channel connection = Http2Pair.connect(pipeline -> pipeline.addLast(
                            new Http2StreamFrameToHttpObjectCodec(true),
                            new HttpObjectAggregator(1 << 24),
                            new MessageHandler(
                                    FullHttpRequest.class,
                                    http -> sizes.add(http.receive().content().readableBytes()))));
                    upload(connection, streams, frames, frameSize);
                    Steps.until(() -> sizes.size() == streams, sizes);
                });
            }
            assertEquals(Collections.nCopies(streams, frames * frameSize), sizes);
        }
    }
}
