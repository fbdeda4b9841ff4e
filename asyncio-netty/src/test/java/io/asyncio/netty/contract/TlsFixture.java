package io.asyncio.netty.contract;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.tls.TlsKit;

/** TLS over loopback, on a loop of our own. */
class TlsFixture extends NettyFixture {
    TlsFixture(IoBackend backend) {
        super(backend);
    }

    @Override
    public ServerOptions serverOptions(ServerOptions options) {
        return options.withTls(TlsKit.SERVER);
    }

    @Override
    public ConnectOptions connectOptions(ConnectOptions options) {
        return options.withTls(TlsKit.CLIENT);
    }

    @Override
    public boolean halfCloses() {
        return false;
    }

    @Override
    public boolean abortLooksOrderly() {
        return false;
    }

    @Override
    public boolean connectsBeforeAccept() {
        return false;
    }
}
