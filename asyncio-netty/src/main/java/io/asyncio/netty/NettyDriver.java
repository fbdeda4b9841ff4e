package io.asyncio.netty;

import io.asyncio.internal.runtime.Driver;
import io.netty.channel.EventLoop;

/** A driver whose thread is that of a Netty loop. */
interface NettyDriver extends Driver {
    EventLoop netty();
}
