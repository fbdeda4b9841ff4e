package io.asyncio.netty.internal.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.ByteBufUtil;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells which messages of a stream can be encoded at the flush, which spares each a switch to the loop's thread. Nobody
 * must be able to tell: the sender cannot change such a message any more, and the encoders have already taken one of its
 * class that was at least as large.
 */
final class RoutineMessages {
    static final int NOT_ROUTINE = -1;

    /** Netty's classes that hold only constants, such as a Redis status. */
    private static final ClassValue<Boolean> IS_CONSTANT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            Class<?> parent = type.getSuperclass();
            return isNettys(type)
                    && (parent == null || parent == Object.class || get(parent))
                    && Arrays.stream(type.getDeclaredFields())
                            .filter(field -> !Modifier.isStatic(field.getModifiers()))
                            .allMatch(field -> Modifier.isFinal(field.getModifiers())
                                    && (field.getType().isPrimitive() || field.getType() == String.class));
        }
    };

    /** The largest of its class that has been encoded, and the bytes that came of it. */
    private static final class Precedent {
        final Class<?> type;
        final @Nullable Precedent next;
        int content;
        long encoded;

        Precedent(Class<?> type, @Nullable Precedent next) {
            this.type = type;
            this.next = next;
        }
    }

    private @Nullable Precedent precedents;

    /** The size of what {@code message} carries, or {@link #NOT_ROUTINE} if its sender could still change it. */
    static int contentOf(Object message) {
        if (message instanceof String text) {
            // In UTF-8, as a limit on the length would count it.
            return ByteBufUtil.utf8Bytes(text);
        }
        if (message instanceof ByteBufHolder holder) {
            return holder.refCnt() == 1 ? contentOf(holder.content()) : NOT_ROUTINE;
        }
        if (message instanceof ByteBuf bytes) {
            // Any number of messages share the empty buffer, so its count proves nothing.
            return bytes.refCnt() == 1 && bytes.isReadable() ? bytes.readableBytes() : NOT_ROUTINE;
        }
        return IS_CONSTANT.get(message.getClass()) ? 0 : NOT_ROUTINE;
    }

    private static boolean isNettys(Class<?> type) {
        return type.getName().startsWith("io.netty.");
    }

    /** What the encoders will make of such a message, or {@link #NOT_ROUTINE}. */
    long expectedSize(Class<?> type, int content) {
        Precedent known = find(type);
        return known == null || content == NOT_ROUTINE || content > known.content
                ? NOT_ROUTINE
                : Math.max(known.encoded - known.content, 0) + content;
    }

    void noteEncoded(Class<?> type, int content, long encoded) {
        if (content == NOT_ROUTINE || !(type == String.class || isNettys(type))) {
            return;
        }
        Precedent known = find(type);
        if (known == null) {
            known = new Precedent(type, precedents);
            precedents = known;
        }
        if (content >= known.content) {
            known.content = content;
            known.encoded = encoded;
        }
    }

    private @Nullable Precedent find(Class<?> type) {
        Precedent each = precedents;
        while (each != null && each.type != type) {
            each = each.next;
        }
        return each;
    }
}
