package io.asyncio.netty.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.contract.Fixture;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;

/** TCP and UDP over loopback, on a loop of our own. */
class NettyFixture implements Fixture {
    final IoBackend backend;

    NettyFixture(IoBackend backend) {
        assumeTrue(backend.isAvailable());
        this.backend = backend;
    }

    @Override
    public void run(Action main) throws Exception {
        try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
            runner.run(main);
        }
    }

    @Override
    public boolean sendsAtOnce() {
        return backend != IoBackend.IO_URING;
    }

    @Override
    public void shrinkBuffers(Transport transport) {
        Channel channel = transport.unwrap(Channel.class);
        if (channel.isOpen()) {
            // Any smaller, and loopback's large segments would wait for delayed acknowledgements.
            channel.config().setOption(ChannelOption.SO_SNDBUF, 128 * 1024);
        }
    }
}
