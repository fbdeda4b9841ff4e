package io.asyncio.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageStream;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.redis.ArrayRedisMessage;
import io.netty.handler.codec.redis.ErrorRedisMessage;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.RedisArrayAggregator;
import io.netty.handler.codec.redis.RedisBulkStringAggregator;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisEncoder;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.redis.SimpleStringRedisMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Serves Redis's GET and SET, behind Netty's codecs or parsed from a stream. Argument: netty|messages|streams. */
final class RedisStore {
    private static final String UNKNOWN = "ERR only GET and SET are served";
    private static final RedisMessage OK = new SimpleStringRedisMessage("OK");
    private static final byte[] OK_LINE = "+OK\r\n".getBytes(ISO_8859_1);
    private static final byte[] LINE_END = {'\r', '\n'};

    private final Map<String, byte[]> values = new HashMap<>();

    private RedisStore() {}

    public static void main(String[] args) throws Exception {
        RedisStore store = new RedisStore();
        switch (args[0]) {
            case "netty" ->
                Listeners.serve(NettyHost.start(IoBackend.NIO, 1), channel -> {
                    List<ChannelHandler> handlers = new ArrayList<>(codecs());
                    handlers.add(new Responder(message -> store.answerAndRelease((ArrayRedisMessage) message)));
                    return handlers;
                });
            case "messages" ->
                Asyncio.run(() -> Listeners.serve(MessageStream.startServer(
                        store::session, Listeners.HOST, 0, ArrayRedisMessage.class, RedisStore::codecs)));
            case "streams" -> Asyncio.run(() -> Listeners.serve(Streams.startServer(store::parse, Listeners.HOST, 0)));
            default -> throw new IllegalArgumentException("No such server: " + args[0]);
        }
    }

    private static List<ChannelHandler> codecs() {
        return List.of(
                new RedisDecoder(),
                new RedisBulkStringAggregator(),
                new RedisArrayAggregator(1024, 1024),
                new RedisEncoder());
    }

    private void session(MessageStream<ArrayRedisMessage, RedisMessage> client) throws IOException {
        for (ArrayRedisMessage command; (command = client.receive()) != null; ) {
            client.send(answer(command.children()));
        }
    }

    private RedisMessage answerAndRelease(ArrayRedisMessage command) {
        try {
            return answer(command.children());
        } finally {
            command.release();
        }
    }

    private RedisMessage answer(List<RedisMessage> words) {
        String name = content(words.get(0)).toString(ISO_8859_1);
        if (name.equals("SET") && words.size() == 3) {
            values.put(content(words.get(1)).toString(ISO_8859_1), ByteBufUtil.getBytes(content(words.get(2))));
            return OK;
        }
        if (name.equals("GET") && words.size() == 2) {
            byte[] value = values.get(content(words.get(1)).toString(ISO_8859_1));
            return value == null
                    ? FullBulkStringRedisMessage.NULL_INSTANCE
                    : new FullBulkStringRedisMessage(Unpooled.wrappedBuffer(value));
        }
        return new ErrorRedisMessage(UNKNOWN);
    }

    private static ByteBuf content(RedisMessage word) {
        return ((FullBulkStringRedisMessage) word).content();
    }

    private void parse(StreamReader reader, StreamWriter writer) throws IOException {
        for (byte[] header; (header = reader.readLine()) != null; ) {
            byte[][] words = new byte[numberIn(header)][];
            for (int i = 0; i < words.length; i++) {
                words[i] = reader.readExactly(numberIn(reader.readUntil(LINE_END)));
                reader.readExactly(LINE_END.length);
            }
            reply(words, writer);
            writer.drain();
        }
    }

    private void reply(byte[][] words, StreamWriter writer) {
        String name = new String(words[0], ISO_8859_1);
        if (name.equals("SET") && words.length == 3) {
            values.put(new String(words[1], ISO_8859_1), words[2]);
            writer.write(OK_LINE);
        } else if (name.equals("GET") && words.length == 2) {
            byte[] value = values.get(new String(words[1], ISO_8859_1));
            if (value == null) {
                writer.write("$-1\r\n");
            } else {
                writer.write("$" + value.length + "\r\n");
                writer.write(value);
                writer.write(LINE_END);
            }
        } else {
            writer.write("-" + UNKNOWN + "\r\n");
        }
    }

    /** The digits between a line's type and its end. */
    private static int numberIn(byte[] line) {
        int number = 0;
        for (int i = 1; i < line.length - LINE_END.length; i++) {
            number = 10 * number + line[i] - '0';
        }
        return number;
    }
}
