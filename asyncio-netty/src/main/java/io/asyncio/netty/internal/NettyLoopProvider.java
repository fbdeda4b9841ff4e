package io.asyncio.netty.internal;

import io.asyncio.internal.runtime.LoopProvider;
import io.asyncio.netty.NettyLoop;
import java.util.concurrent.Executor;

/** Makes {@code Asyncio.newEventLoop} give a {@link NettyLoop}. */
public final class NettyLoopProvider implements LoopProvider {
    public NettyLoopProvider() {}

    @Override
    public Executor newLoop() {
        return NettyLoop.create();
    }
}
