package io.asyncio.netty.internal.wire;

import io.asyncio.netty.internal.buffer.CodecMemory;
import io.asyncio.netty.internal.buffer.DecoderAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import org.jspecify.annotations.Nullable;

/** Passes a channel's input through its decoders, and counts what they keep of it and what goes into each message. */
final class Decoding {
    /** Null on a host's channel, whose allocator is the host's to choose. */
    private @Nullable DecoderAllocator allocator;

    private @Nullable CodecMemory memory;
    private long held;

    /** What the next message may have been made of, since its own size is often unknown. */
    private long gathered;

    private long bytesRead;
    private long bytesReadAtMessage;
    private boolean underWay;

    void giveOwnAllocatorTo(Channel channel) {
        allocator = new DecoderAllocator(channel.alloc());
        channel.config().setAllocator(allocator);
    }

    /** The pipeline has new decoders. */
    void forgetCodecs() {
        memory = null;
    }

    void pass(ChannelHandlerContext head, Object raw, long size) {
        bytesRead += size;
        gathered = held + (raw instanceof ByteBuf buffer ? buffer.capacity() : size);
        setUnderWay(true);
        try {
            head.fireChannelRead(raw);
        } finally {
            setUnderWay(false);
        }
    }

    private void setUnderWay(boolean now) {
        underWay = now;
        if (allocator != null) {
            allocator.setDecoding(now);
        }
    }

    boolean isUnderWay() {
        return underWay;
    }

    /** After {@code read} bytes have passed. Returns whether the decoders hold anything, or did before. */
    boolean recount(ChannelPipeline pipeline, long read) {
        long before = held;
        memory = memory != null ? memory : new CodecMemory();
        held = memory.afterRead(pipeline, read, gathered > 0);
        return before + held > 0;
    }

    /** The memory that the message which is coming out may keep alive. */
    long buffersOfMessage() {
        return gathered;
    }

    /** A message has come out. Returns how many bytes of input it may have been made of. */
    long takeMessage() {
        long madeOf = Math.min(gathered, bytesRead - bytesReadAtMessage);
        gathered = 0;
        bytesReadAtMessage = bytesRead;
        return madeOf;
    }

    long held() {
        return held;
    }

    long bytesRead() {
        return bytesRead;
    }
}
