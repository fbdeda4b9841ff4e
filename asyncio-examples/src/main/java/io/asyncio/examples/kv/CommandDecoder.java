package io.asyncio.examples.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.netty.handler.codec.redis.ArrayHeaderRedisMessage;
import io.netty.handler.codec.redis.BulkStringHeaderRedisMessage;
import io.netty.handler.codec.redis.BulkStringRedisContent;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.InlineCommandRedisMessage;
import io.netty.handler.codec.redis.LastBulkStringRedisContent;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the words of a command. Netty's aggregators would take a client's word for how much is coming, up to 512 MB a
 * string; this refuses a length as soon as it is named, and takes memory only as bytes arrive.
 */
final class CommandDecoder extends MessageToMessageDecoder<RedisMessage> {
    private static final int MOST_WORDS = 10_000;
    private static final int MOST_BYTES = 4 << 20;

    /** Its strings hold one byte in each character, so any value comes back as it went. */
    record Request(List<String> words) {}

    /** Each word so far, behind its length. */
    private @Nullable ByteBuf words;

    private long wordsLeft;

    @Override
    protected void decode(ChannelHandlerContext ctx, RedisMessage part, List<Object> out) {
        ByteBuf gathered = words;
        if (gathered == null && part instanceof InlineCommandRedisMessage line) {
            out.add(new Request(List.of(line.content().strip().split(" +"))));
        } else if (gathered == null && part instanceof ArrayHeaderRedisMessage array) {
            check(array.length() >= 1 && array.length() <= MOST_WORDS);
            wordsLeft = array.length();
            words = ctx.alloc().buffer();
        } else if (gathered != null && part instanceof BulkStringHeaderRedisMessage header) {
            check(header.bulkStringLength() <= MOST_BYTES - gathered.readableBytes());
            gathered.writeInt(header.bulkStringLength());
        } else if (gathered != null && part instanceof BulkStringRedisContent piece) {
            if (piece instanceof FullBulkStringRedisMessage whole) {
                gathered.writeInt(whole.content().readableBytes());
            }
            gathered.writeBytes(
                    piece.content(),
                    piece.content().readerIndex(),
                    piece.content().readableBytes());
            if (piece instanceof LastBulkStringRedisContent && --wordsLeft == 0) {
                out.add(requestIn(gathered));
                handlerRemoved(ctx);
            }
        } else {
            check(false);
        }
    }

    private static Request requestIn(ByteBuf gathered) {
        List<String> all = new ArrayList<>();
        while (gathered.isReadable()) {
            all.add(gathered.readCharSequence(gathered.readInt(), ISO_8859_1).toString());
        }
        return new Request(all);
    }

    private static void check(boolean holds) {
        if (!holds) {
            throw new DecoderException("not a command");
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        ReferenceCountUtil.release(words);
        words = null;
    }
}
