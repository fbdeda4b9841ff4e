package io.asyncio.net;

import com.google.errorprone.annotations.CheckReturnValue;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to connect. Immutable: each {@code with…} method returns a changed copy. There is no connect timeout: use
 * {@code withTimeout}.
 */
@CheckReturnValue
public final class ConnectOptions {
    /** The defaults, which each method gives. */
    public static final ConnectOptions DEFAULT = new ConnectOptions();

    private @Nullable InetSocketAddress localAddress;
    private @Nullable Duration happyEyeballsDelay;
    private boolean keepAlive;
    private Duration stallTimeout = OptionChecks.STALL_TIMEOUT;
    private int streamLimit = OptionChecks.STREAM_LIMIT;
    private @Nullable Tls tls;

    private ConnectOptions() {}

    private ConnectOptions with(Consumer<ConnectOptions> change) {
        ConnectOptions copy = new ConnectOptions();
        copy.localAddress = localAddress;
        copy.happyEyeballsDelay = happyEyeballsDelay;
        copy.keepAlive = keepAlive;
        copy.stallTimeout = stallTimeout;
        copy.streamLimit = streamLimit;
        copy.tls = tls;
        change.accept(copy);
        return copy;
    }

    /** The address to connect from; port 0 picks one. By default the system picks both. */
    public ConnectOptions withLocalAddress(String host, int port) {
        return with(copy -> copy.localAddress = InetSocketAddress.createUnresolved(host, port));
    }

    /**
     * Tries the host's next address after {@code delay} without giving up on the last, alternating IPv6 and IPv4 (RFC
     * 8305 suggests 250 ms). By default, each address is tried only once the one before has failed.
     */
    public ConnectOptions withHappyEyeballsDelay(Duration delay) {
        return with(copy -> copy.happyEyeballsDelay = OptionChecks.positive("happyEyeballsDelay", delay));
    }

    /** {@code SO_KEEPALIVE}. Off by default. */
    public ConnectOptions withKeepAlive(boolean keepAlive) {
        return with(copy -> copy.keepAlive = keepAlive);
    }

    /** How long the peer may take nothing while the connection is closing, before it is cut off. 60 s by default. */
    public ConnectOptions withStallTimeout(Duration stallTimeout) {
        return with(copy -> copy.stallTimeout = OptionChecks.positive("stallTimeout", stallTimeout));
    }

    /** For {@code Streams.openConnection}: the longest line that the reader takes. 64 KiB by default. */
    public ConnectOptions withStreamLimit(int streamLimit) {
        return with(copy -> copy.streamLimit = OptionChecks.positive("streamLimit", streamLimit));
    }

    /**
     * Speaks TLS. The connection is made once the handshake is over. A refusal by either side fails it with an
     * {@code SSLHandshakeException}; a timeout, or a peer that leaves, with a {@code SocketException}.
     */
    public ConnectOptions withTls(Tls tls) {
        return with(copy -> copy.tls = tls.checkSide(false, "ConnectOptions.withTls"));
    }

    /** See {@link #withTls}. Null for plaintext. */
    public @Nullable Tls tls() {
        return tls;
    }

    /** See {@link #withLocalAddress}. Not resolved yet. */
    public @Nullable InetSocketAddress localAddress() {
        return localAddress;
    }

    /** See {@link #withHappyEyeballsDelay}. */
    public @Nullable Duration happyEyeballsDelay() {
        return happyEyeballsDelay;
    }

    /** See {@link #withKeepAlive}. */
    public boolean keepAlive() {
        return keepAlive;
    }

    /** See {@link #withStallTimeout}. */
    public Duration stallTimeout() {
        return stallTimeout;
    }

    /** See {@link #withStreamLimit}. */
    public int streamLimit() {
        return streamLimit;
    }

    @Override
    public String toString() {
        return "ConnectOptions[localAddress=" + localAddress + ", happyEyeballsDelay=" + happyEyeballsDelay
                + ", keepAlive=" + keepAlive + ", stallTimeout=" + stallTimeout + ", streamLimit=" + streamLimit
                + ", tls=" + (tls != null) + "]";
    }
}
