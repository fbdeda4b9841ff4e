package io.asyncio.netty.internal.buffer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.CombinedChannelDuplexHandler;
import io.netty.handler.codec.ByteToMessageCodec;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.MessageAggregator;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.netty.util.ReferenceCountUtil;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Counts, and at a close frees, the buffers that a pipeline's decoders hold between reads: the part of a frame or a TLS
 * record, and the message being aggregated. A few bytes can pin a whole read buffer, so what went in and came out cannot
 * tell. Netty offers no way to them but their fields, and those that are out of reach, as on the module path, are missed.
 */
public final class CodecMemory {
    /** Nothing tells of a change to the pipeline, so it is gone through again after this much. */
    private static final int WORTH_A_SEARCH = 32 * 1024;

    /** Those that may hold input that changes, or the decoder within a codec. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>(type.getSuperclass() == null ? List.of() : get(type.getSuperclass()));
            for (Field field : type.getDeclaredFields()) {
                Class<?> kind = field.getType();
                boolean holdsInput = (ByteBuf.class.isAssignableFrom(kind)
                                || ByteBufHolder.class.isAssignableFrom(kind)
                                || collectsHttpFields(field))
                        && !Modifier.isFinal(field.getModifiers());
                boolean wrapped = ChannelInboundHandler.class.isAssignableFrom(kind)
                        && (type == CombinedChannelDuplexHandler.class || type == ByteToMessageCodec.class);
                if ((holdsInput || wrapped) && !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    fields.add(field);
                }
            }
            return List.copyOf(fields);
        }
    };

    private record Place(Object decoder, Field field) {
        @Nullable
        Object held() {
            Object value = read(decoder, field);
            return value != null && HttpFields.KNOWN && HttpFields.wasPassedOn(decoder, value) ? null : value;
        }

        /** Netty's own, which use their message for nothing while they pass another on. */
        boolean hasMessage() {
            return field.getDeclaringClass() == MessageAggregator.class || collectsHttpFields(field);
        }

        /** A read that is under way still needs the input that was gathered. */
        boolean mayBeEmptiedBetweenReads() {
            return hasMessage() || field.getDeclaringClass() == ByteToMessageDecoder.class;
        }
    }

    private final List<Place> places = new ArrayList<>();
    private long sinceSearch = WORTH_A_SEARCH;

    /**
     * Returns what the decoders hold after {@code size} more bytes. No read is too short to matter, since a decoder may
     * inflate it. One that leaves no message, and nothing in the known decoders, may have met a new one.
     */
    public long afterRead(ChannelPipeline pipeline, long size, boolean noMessage) {
        sinceSearch += size;
        long held = held();
        if (sinceSearch >= WORTH_A_SEARCH || (noMessage && held == 0)) {
            sinceSearch = 0;
            places.clear();
            pipeline.forEach(entry -> search(entry.getValue()));
            held = held();
        }
        return held;
    }

    /** Whether an aggregator has a part of a message. */
    public static boolean isAggregating(ChannelPipeline pipeline) {
        for (var entry : pipeline) {
            if (entry.getValue() instanceof MessageAggregator<?, ?, ?, ?> aggregator) {
                for (Field field : FIELDS.get(MessageAggregator.class)) {
                    if (read(aggregator, field) != null) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Between reads, once no more input will come: frees what it can of that memory, and returns the rest. */
    public static long drop(ChannelPipeline pipeline) {
        return drop(pipeline, Place::mayBeEmptiedBetweenReads);
    }

    /** Even during a read, if no more will follow: frees the unfinished messages, which may far outweigh their input. */
    public static void dropMessages(ChannelPipeline pipeline) {
        drop(pipeline, Place::hasMessage);
    }

    private static long drop(ChannelPipeline pipeline, Predicate<Place> mayBeEmptied) {
        CodecMemory memory = new CodecMemory();
        pipeline.forEach(entry -> {
            int known = memory.places.size();
            memory.search(entry.getValue());
            // Null if another thread has just removed it.
            ChannelHandlerContext context = pipeline.context(entry.getValue());
            if (context != null && context.executor().inEventLoop()) {
                memory.places.stream().skip(known).filter(mayBeEmptied).forEach(CodecMemory::empty);
            }
        });
        return memory.held();
    }

    private static void empty(Place place) {
        Object value = place.held();
        if (collectsHttpFields(place.field)) {
            // The decoder still names that message when it tells of the close.
            HttpFields.clearIn(value);
            return;
        }
        try {
            place.field.set(place.decoder, null);
        } catch (IllegalAccessException impossible) {
            throw new LinkageError(place.field + " was made accessible", impossible);
        }
        ReferenceCountUtil.release(value);
    }

    private long held() {
        long held = 0;
        for (Place place : places) {
            Object value = place.held();
            held += value == null ? 0 : Footprints.ofUnfinished(value);
        }
        return held;
    }

    private void search(@Nullable Object handler) {
        if (handler instanceof ByteToMessageDecoder
                || handler instanceof MessageToMessageDecoder
                || handler instanceof CombinedChannelDuplexHandler
                || handler instanceof ByteToMessageCodec) {
            for (Field field : FIELDS.get(handler.getClass())) {
                if (ChannelInboundHandler.class.isAssignableFrom(field.getType())) {
                    search(read(handler, field));
                } else {
                    places.add(new Place(handler, field));
                }
            }
        }
    }

    private static boolean collectsHttpFields(Field field) {
        return HttpFields.KNOWN && HttpFields.areCollectedIn(field);
    }

    static @Nullable Object read(Object owner, Field field) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException impossible) {
            throw new LinkageError(field + " was made accessible", impossible);
        }
    }
}
