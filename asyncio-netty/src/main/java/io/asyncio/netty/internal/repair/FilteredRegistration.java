package io.asyncio.netty.internal.repair;

import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import java.util.function.ToLongBiFunction;

/** A registration whose operations go to {@code filter}, which submits them or something else. */
record FilteredRegistration(IoRegistration registration, ToLongBiFunction<IoRegistration, IoOps> filter)
        implements IoRegistration {
    @Override
    public long submit(IoOps ops) {
        return filter.applyAsLong(registration, ops);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // Netty's signature.
    public <T> T attachment() {
        return registration.attachment();
    }

    @Override
    public boolean isValid() {
        return registration.isValid();
    }

    @Override
    public boolean cancel() {
        return registration.cancel();
    }
}
