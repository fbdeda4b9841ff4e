package io.asyncio.examples.kv;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.waitAny;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.asyncio.Task;
import io.asyncio.netty.MessageStream;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.redis.ArrayRedisMessage;
import io.netty.handler.codec.redis.ErrorRedisMessage;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.IntegerRedisMessage;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.redis.SimpleStringRedisMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One client's commands, in order. */
record Session(MessageStream<CommandDecoder.Request, RedisMessage> client, Store store) {
    void run() throws IOException {
        try {
            for (CommandDecoder.Request request; (request = client.receive()) != null; ) {
                client.send(answer(request.words()));
            }
        } catch (DecoderException malformed) {
            client.send(new ErrorRedisMessage(
                    "ERR Protocol error: send an array of up to 10000 bulk strings, 4 MiB in all"));
        }
    }

    private RedisMessage answer(List<String> words) {
        String command = words.get(0).toUpperCase(Locale.ROOT);
        List<String> arguments = words.subList(1, words.size());
        int count = arguments.size();
        if (command.equals("PING") && count <= 1) {
            return count == 0 ? new SimpleStringRedisMessage("PONG") : bulk(arguments.get(0));
        }
        if (command.equals("GET") && count == 1) {
            return bulk(store.get(arguments.get(0)));
        }
        if (command.equals("SET") && count == 2) {
            store.set(arguments.get(0), arguments.get(1));
            return new SimpleStringRedisMessage("OK");
        }
        if (command.equals("DEL") && count >= 1) {
            return new IntegerRedisMessage(
                    arguments.stream().filter(store::delete).count());
        }
        if (command.equals("RPUSH") && count >= 2) {
            return new IntegerRedisMessage(store.push(arguments.get(0), arguments.subList(1, count)));
        }
        if (command.equals("BLPOP") && count == 2 && arguments.get(1).matches("\\d{1,9}(\\.\\d+)?")) {
            double seconds = Double.parseDouble(arguments.get(1));
            return pop(arguments.get(0), seconds == 0 ? null : Duration.ofNanos((long) (seconds * 1e9)));
        }
        return new ErrorRedisMessage("ERR use PING [message], GET key, SET key value, DEL key...,"
                + " RPUSH key value... or BLPOP key seconds");
    }

    /** Waits for an item, the timeout or the client's departure. A client that has left takes no later item. */
    private RedisMessage pop(String key, @Nullable Duration timeout) {
        Task<String> item = createTask(() -> store.pop(key));
        Task<?> departure = createTask(client::awaitEndOfInput);
        try {
            waitAny(List.of(item, departure), timeout);
            return item.isDone()
                    ? new ArrayRedisMessage(List.of(bulk(key), bulk(item.resultNow())))
                    : ArrayRedisMessage.NULL_INSTANCE;
        } finally {
            item.cancel();
            departure.cancel();
        }
    }

    private static RedisMessage bulk(@Nullable String text) {
        return text == null
                ? FullBulkStringRedisMessage.NULL_INSTANCE
                : new FullBulkStringRedisMessage(Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1)));
    }
}
