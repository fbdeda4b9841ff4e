package io.asyncio.netty;

import io.asyncio.net.Tls;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.OpenSslContext;
import io.netty.handler.ssl.ReferenceCountedOpenSslContext;
import io.netty.handler.ssl.SslContext;
import java.security.SecureRandom;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** TLS from a Netty {@link SslContext}, such as one on BoringSSL, for this library's own servers and clients. */
public final class NettyTls {
    private NettyTls() {}

    /**
     * A client's or a server's settings, as {@code context} is. Keys, trust and ALPN are the context's, and a client checks
     * the server's name. BoringSSL cannot write after the peer's close_notify, so such a write fails the connection.
     *
     * @throws IllegalArgumentException for {@code SslProvider.OPENSSL_REFCNT}, whose engines nobody would release
     */
    public static Tls of(SslContext context) {
        if (context instanceof ReferenceCountedOpenSslContext && !(context instanceof OpenSslContext)) {
            throw new IllegalArgumentException(
                    "NettyTls cannot release the engines of SslProvider.OPENSSL_REFCNT; use SslProvider.OPENSSL");
        }
        SSLContext engines = new SSLContext(new Engines(context), null, "TLS") {};
        return context.isClient() ? Tls.client(engines) : Tls.server(engines);
    }

    /** As much of the JDK's context as {@link Tls} uses. */
    private static final class Engines extends SSLContextSpi {
        private final SslContext netty;

        Engines(SslContext netty) {
            this.netty = netty;
        }

        @Override
        protected SSLEngine engineCreateSSLEngine() {
            return netty.newEngine(ByteBufAllocator.DEFAULT);
        }

        @Override
        protected SSLEngine engineCreateSSLEngine(@Nullable String host, int port) {
            return netty.newEngine(ByteBufAllocator.DEFAULT, host, port);
        }

        @Override
        protected SSLParameters engineGetSupportedSSLParameters() {
            SSLEngine engine = engineCreateSSLEngine();
            return new SSLParameters(engine.getSupportedCipherSuites(), engine.getSupportedProtocols());
        }

        @Override
        protected SSLSessionContext engineGetServerSessionContext() {
            return netty.sessionContext();
        }

        @Override
        protected SSLSessionContext engineGetClientSessionContext() {
            return netty.sessionContext();
        }

        @Override
        protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
            throw onlyEngines();
        }

        @Override
        protected SSLSocketFactory engineGetSocketFactory() {
            throw onlyEngines();
        }

        @Override
        protected SSLServerSocketFactory engineGetServerSocketFactory() {
            throw onlyEngines();
        }

        private UnsupportedOperationException onlyEngines() {
            return new UnsupportedOperationException(netty + " only makes engines");
        }
    }
}
