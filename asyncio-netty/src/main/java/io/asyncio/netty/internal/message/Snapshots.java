package io.asyncio.netty.internal.message;

import io.asyncio.netty.internal.buffer.Views;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.util.ReferenceCountUtil;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Fixes a message as it is now, since a sender may change what went into it as soon as {@code send} returns. */
final class Snapshots {
    static final int NONE = -1;

    /** A longer copy would cost more than the switch that it spares. */
    private static final int LONGEST = 4096;

    /** Those whose {@code replace} keeps all that they say, and copies what can change. By name, as codecs may be absent. */
    private static final Set<String> HOLDERS = Set.of(
            "io.netty.handler.codec.http.DefaultFullHttpRequest",
            "io.netty.handler.codec.http.DefaultFullHttpResponse",
            "io.netty.handler.codec.http.DefaultHttpContent",
            "io.netty.handler.codec.http.DefaultLastHttpContent",
            "io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame",
            "io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame",
            "io.netty.handler.codec.http.websocketx.TextWebSocketFrame",
            "io.netty.handler.codec.redis.FullBulkStringRedisMessage");

    /** The texts of a Netty class that holds nothing but constants, such as a Redis status. Empty for any other class. */
    private static final ClassValue<Optional<List<Field>>> TEXTS = new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
            List<Field> texts = new ArrayList<>();
            for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
                if (!each.getName().startsWith("io.netty.")) {
                    return Optional.empty();
                }
                for (Field field : each.getDeclaredFields()) {
                    int modifiers = field.getModifiers();
                    if (Modifier.isStatic(modifiers)
                            || (Modifier.isFinal(modifiers) && field.getType().isPrimitive())) {
                        continue;
                    }
                    if (!Modifier.isFinal(modifiers) || field.getType() != String.class || !field.trySetAccessible()) {
                        return Optional.empty();
                    }
                    texts.add(field);
                }
            }
            return Optional.of(List.copyOf(texts));
        }
    };

    private Snapshots() {}

    /** The size of what {@code message} carries, or {@link #NONE} unless it is short and can be given to {@link #take}. */
    static int sizeOf(Object message) {
        if (message instanceof String text) {
            // Only of ASCII does the length tell, in every charset, which text is the longer.
            return text.length() <= LONGEST && ByteBufUtil.utf8Bytes(text) == text.length() ? text.length() : NONE;
        }
        if (message instanceof ByteBuf bytes) {
            return bytes.refCnt() > 0 && bytes.readableBytes() <= LONGEST ? bytes.readableBytes() : NONE;
        }
        if (message instanceof ByteBufHolder holder) {
            return isKnown(holder) && holder.refCnt() > 0 ? sizeOf(holder.content()) : NONE;
        }
        Optional<List<Field>> texts = TEXTS.get(message.getClass());
        return texts.isPresent() ? sizeOfTexts(message, texts.get()) : NONE;
    }

    private static boolean isKnown(ByteBufHolder holder) {
        return HOLDERS.contains(holder.getClass().getName());
    }

    private static int sizeOfTexts(Object message, List<Field> texts) {
        int sum = 0;
        try {
            for (Field field : texts) {
                int size = field.get(message) instanceof String text ? sizeOf(text) : NONE;
                if (size == NONE) {
                    return NONE;
                }
                sum += size;
            }
        } catch (IllegalAccessException impossible) {
            throw new LinkageError(texts + " were made accessible", impossible);
        }
        return sum;
    }

    /** Whether the sender may have an array that {@code message} reads from, and {@link #take} can copy it. */
    static boolean sharesArray(Object message) {
        if (message instanceof ByteBufHolder holder) {
            return isKnown(holder) && holder.refCnt() > 0 && sharesArray(holder.content());
        }
        return message instanceof ByteBuf bytes ? bytes.refCnt() > 0 && !bytes.isDirect() : message instanceof byte[];
    }

    /** An encoder moves the index of what it reads. */
    @SuppressWarnings("ReferenceEquality") // A buffer's equals compares its bytes.
    static Object withOwnIndex(Object message) {
        if (message instanceof ByteBufHolder holder && isKnown(holder) && holder.refCnt() > 0) {
            ByteBuf own = Views.unshared(holder.content());
            return own == holder.content() ? holder : holder.replace(own);
        }
        return message instanceof ByteBuf bytes ? Views.unshared(bytes) : message;
    }

    /** Takes over the reference to {@code message}, and returns its like, which nobody else can change. */
    static Object take(Object message) {
        try {
            if (message instanceof ByteBufHolder holder) {
                return holder.replace(copyOf(holder.content()));
            }
            if (message instanceof byte[] array) {
                return array.clone();
            }
            return message instanceof ByteBuf bytes ? copyOf(bytes) : message;
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    private static ByteBuf copyOf(ByteBuf bytes) {
        return Unpooled.wrappedBuffer(ByteBufUtil.getBytes(bytes));
    }
}
