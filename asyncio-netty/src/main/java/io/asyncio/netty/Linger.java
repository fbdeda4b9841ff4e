package io.asyncio.netty;

import io.asyncio.EventLoop;
import io.asyncio.TimerHandle;
import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.netty.channel.ChannelHandlerContext;
import java.time.Duration;

/**
 * Keeps a channel whose output has ended open until the peer stops sending. Closing with unread input makes the kernel
 * reset the connection, and that destroys whatever part of the reply the peer has not read yet.
 */
final class Linger implements Resources.Resource {
    /** Long enough for a poll or two to find input that is already here. */
    private static final Duration GLANCE = Duration.ofMillis(10);

    private static final Duration QUIET = Duration.ofSeconds(1);
    private static final int MOST_ROUNDS = 10;

    private final Scheduler scheduler;
    private final ChannelHandlerContext ctx;
    private TimerHandle timer;
    private boolean inputSeen;
    private int rounds;

    Linger(Scheduler scheduler, ChannelHandlerContext ctx, boolean peerIsSending) {
        this.scheduler = scheduler;
        this.ctx = ctx;
        this.timer = ((EventLoop) scheduler.loop()).callLater(peerIsSending ? QUIET : GLANCE, this::check);
        scheduler.resources().add(this);
    }

    void inputSeen() {
        inputSeen = true;
    }

    private void check() {
        if (inputSeen && ++rounds < MOST_ROUNDS) {
            inputSeen = false;
            timer = ((EventLoop) scheduler.loop()).callLater(QUIET, this::check);
        } else {
            finish();
        }
    }

    void finish() {
        timer.cancel();
        ctx.close();
        scheduler.resources().remove(this);
    }

    @Override
    public void close() {
        // It is closing already.
    }

    @Override
    public void terminate(String reason) {
        finish();
    }
}
