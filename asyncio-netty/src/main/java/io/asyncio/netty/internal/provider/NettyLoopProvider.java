package io.asyncio.netty.internal.provider;

import io.asyncio.internal.provider.LoopProvider;
import io.asyncio.netty.NettyLoop;

/** Makes {@code Asyncio.newEventLoop} give a {@link NettyLoop}. */
public final class NettyLoopProvider implements LoopProvider {
    public NettyLoopProvider() {}

    @Override
    public <L> L newLoop(Class<L> kind) {
        return kind.cast(NettyLoop.create());
    }
}
