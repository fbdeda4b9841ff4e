package io.asyncio.netty.internal.socket;

import io.asyncio.netty.internal.kernel.UnixAddresses;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.unix.UnixChannelOption;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.concurrent.Executor;

/** What Netty's native transports share. */
abstract class NativeSockets implements Sockets {
    @Override
    public final ChannelOption<Boolean> reusePort() {
        return UnixChannelOption.SO_REUSEPORT;
    }

    @Override
    public void closeListener(ServerChannel listener, Executor afterPoll) {
        listener.close();
    }

    @Override
    public final SocketAddress unixAddress(UnixDomainSocketAddress address) {
        return new UnixAddresses.Native(address);
    }
}
