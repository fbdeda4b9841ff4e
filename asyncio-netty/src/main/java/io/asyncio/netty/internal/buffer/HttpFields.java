package io.asyncio.netty.internal.buffer;

import io.asyncio.netty.internal.repair.NettyVersion;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** The headers and trailers of HTTP messages, which can take thirty times their size. Use it only if it is {@link #KNOWN}. */
final class HttpFields {
    /** The codec may be absent, or outside the module path. */
    static final boolean KNOWN = isReadable(NettyVersion.find("io.netty.handler.codec.http.HttpObjectDecoder"));

    private static final @Nullable Field DECODERS_STATE = KNOWN ? findState() : null;

    private HttpFields() {}

    static int countIn(Object message) {
        return (message instanceof HttpMessage head ? head.headers().size() : 0)
                + (message instanceof LastHttpContent last
                        ? last.trailingHeaders().size()
                        : 0);
    }

    static void clearIn(@Nullable Object message) {
        if (message instanceof HttpMessage head) {
            head.headers().clear();
        }
        if (message instanceof LastHttpContent last) {
            last.trailingHeaders().clear();
        }
    }

    /** Whether Netty's decoder collects them in {@code field}. */
    static boolean areCollectedIn(Field field) {
        return field.getDeclaringClass() == HttpObjectDecoder.class
                && (field.getType() == HttpMessage.class || field.getType() == LastHttpContent.class);
    }

    /** An older Netty keeps the head that it has passed on, until the body is over. */
    static boolean wasPassedOn(Object decoder, Object held) {
        return held instanceof HttpMessage
                && decoder instanceof HttpObjectDecoder
                && !(DECODERS_STATE != null
                        && String.valueOf(CodecMemory.read(decoder, DECODERS_STATE))
                                .equals("READ_HEADER"));
    }

    private static boolean isReadable(@Nullable Class<?> type) {
        return type != null && HttpFields.class.getModule().canRead(type.getModule());
    }

    private static @Nullable Field findState() {
        try {
            Field state = HttpObjectDecoder.class.getDeclaredField("currentState");
            return state.trySetAccessible() ? state : null;
        } catch (NoSuchFieldException renamed) {
            return null;
        }
    }
}
