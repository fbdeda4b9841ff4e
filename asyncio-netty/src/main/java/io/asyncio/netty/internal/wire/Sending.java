package io.asyncio.netty.internal.wire;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelProgressivePromise;
import io.netty.channel.DefaultChannelProgressivePromise;
import org.jspecify.annotations.Nullable;

/** One write's promise, which keeps its {@link Sender}'s count. It overrides its outcomes, as a listener costs a lock. */
final class Sending extends DefaultChannelProgressivePromise {
    private final Sender sender;
    private long size;
    private long held;
    private long unsent;
    private boolean watched;

    Sending(Sender sender, ChannelHandlerContext ctx) {
        super(ctx.channel(), ctx.executor());
        this.sender = sender;
    }

    void count(long bytes, long inMemory) {
        size = bytes;
        unsent = bytes;
        held = inMemory;
        sender.count(bytes, inMemory);
    }

    void watch() {
        if (isDone()) {
            settle();
        } else {
            watched = true;
        }
    }

    @Override
    public boolean tryProgress(long progress, long total) {
        // Another total means that an encoder changed the message. The last byte waits for the promise.
        if (total == size && progress < total) {
            sender.count(total - progress - unsent, 0);
            unsent = total - progress;
            if (watched) {
                sender.events().progressed();
            }
        }
        return true;
    }

    @Override
    public boolean trySuccess(@Nullable Void result) {
        return settleIf(super.trySuccess(null));
    }

    @Override
    public boolean tryFailure(Throwable cause) {
        return settleIf(super.tryFailure(cause));
    }

    @Override
    public boolean cancel(boolean interrupt) {
        return settleIf(super.cancel(interrupt));
    }

    @Override
    public ChannelProgressivePromise setSuccess(@Nullable Void result) {
        super.setSuccess(null);
        settleIf(true);
        return this;
    }

    @Override
    public ChannelProgressivePromise setFailure(Throwable cause) {
        super.setFailure(cause);
        settleIf(true);
        return this;
    }

    private boolean settleIf(boolean completed) {
        // A host's handler may complete a write on a thread of its own.
        if (completed && !executor().inEventLoop()) {
            executor().execute(this::settle);
        } else if (completed && watched) {
            settle();
        }
        return completed;
    }

    private void settle() {
        // The failure first: until then the transport must not find everything flushed.
        if (!isSuccess()) {
            sender.fail(cause());
        }
        sender.count(-unsent, -held);
        unsent = 0;
        held = 0;
        if (watched) {
            sender.events().progressed();
        }
    }
}
