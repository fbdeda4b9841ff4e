package io.asyncio.netty.embedding;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.contract.Steps;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a host's handlers see of clients that are evicted for their unfinished headers, and who is spared. */
@Tag("embedding")
final class HttpEvictionTest {
    @Test
    void noRequestLosesHeadersUnnoticedAndAQuietUploadIsSpared() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Dio.asyncio.outputBudget=400000"), Scene.class)) {
            assertEquals(0, child.awaitExit(), child.output());
        }
    }

    static final class Scene {
        private static final int FIELDS = 100;
        private static final String HEAD = "PUT /real HTTP/1.1\r\n" + "a:b\r\n".repeat(FIELDS - 1);

        private static final List<String> misleading = new ArrayList<>();
        private static int heads;
        private static int reads;
        private static int evicted;

        public static void main(String[] arguments) throws Exception {
            try (Host host = Host.start()) {
                int port = host.serve(pipeline -> pipeline.addLast(
                        new ReadCounter(),
                        new HttpRequestDecoder(),
                        new Witness(),
                        new MessageHandler(Object.class, Scene::answer)));
                host.run(() -> play(port));
            }
            assertEquals(List.of(), misleading);
        }

        private static void play(int port) throws Exception {
            StreamPair upload = Streams.openConnection(Host.LOOPBACK, port);
            upload.writer().write(HEAD + "Content-Length: 1\r\n\r\n");
            Steps.until(() -> heads == 1, "the upload did not begin");
            List<StreamPair> clients = new ArrayList<>();
            while (clients.size() < 40) {
                clients.add(Streams.openConnection(Host.LOOPBACK, port));
                clients.get(clients.size() - 1).writer().write(HEAD);
            }
            Steps.until(() -> reads >= 41, "the heads were not read");
            // In one poll, those that grow evict some of those that are about to finish.
            for (int i = 0; i < clients.size(); i++) {
                clients.get(i).writer().write(i % 2 == 0 ? "a:b\r\n".repeat(1400) : "a:b\r\n\r\n");
            }
            Steps.until(() -> evicted >= 10, "too few were evicted");
            upload.writer().write("x");
            assertEquals('!', upload.reader().readByte());
            upload.close();
            clients.forEach(StreamPair::close);
        }

        private static void answer(MessageStream<Object, Object> stream) {
            try {
                for (Object part; (part = stream.receive()) != null; ) {
                    if (part instanceof LastHttpContent) {
                        stream.send(Unpooled.wrappedBuffer(Peer.bytes("!")));
                    }
                }
            } catch (IOException cut) {
                evicted++;
            }
        }

        private static final class ReadCounter extends ChannelInboundHandlerAdapter {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object bytes) {
                reads++;
                ctx.fireChannelRead(bytes);
            }
        }

        private static final class Witness extends ChannelInboundHandlerAdapter {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object part) {
                if (part instanceof HttpRequest head) {
                    heads++;
                    boolean sound = head.decoderResult().isSuccess()
                            ? head.headers().size() == FIELDS
                            : head.decoderResult().cause() instanceof PrematureChannelClosureException;
                    if (!sound || !head.uri().equals("/real")) {
                        misleading.add(head.toString());
                    }
                }
                ctx.fireChannelRead(part);
            }
        }
    }
}
