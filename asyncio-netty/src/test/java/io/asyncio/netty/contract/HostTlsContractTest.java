package io.asyncio.netty.contract;

import static io.asyncio.Asyncio.await;

import io.asyncio.contract.Fixture;
import io.asyncio.contract.Recorder;
import io.asyncio.contract.TransportContract;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.tls.TlsKit;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;

/** The near end is a {@link ProtocolHandler} behind a host's own {@link SslHandler}. */
final class HostTlsContractTest implements TransportContract {
    @Override
    public Fixture fixture() {
        return new TlsFixture(IoBackend.NIO) {
            @Override
            public void pair(Recorder near, Recorder far) throws Exception {
                int port = TlsKit.host(new SslHandler(TlsKit.SERVER.newEngine()), new ProtocolHandler(near));
                await(connect(() -> far, new InetSocketAddress("127.0.0.1", port)));
                near.awaitEvent("made");
            }
        };
    }
}
