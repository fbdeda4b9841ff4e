package io.asyncio.net;

import com.google.errorprone.annotations.CheckReturnValue;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to connect. Immutable: each {@code with…} method returns a changed copy.
 */
@CheckReturnValue
public final class ConnectOptions {
    /** The defaults, which each method gives. */
    public static final ConnectOptions DEFAULT = new ConnectOptions();

    private @Nullable InetSocketAddress localAddress;
    private @Nullable Duration happyEyeballsDelay;
    private @Nullable Duration connectTimeout;
    private Map<SocketOption<?>, Object> socketOptions = Map.of();
    private Duration stallTimeout = OptionChecks.STALL_TIMEOUT;
    private int streamLimit = OptionChecks.STREAM_LIMIT;
    private @Nullable Tls tls;

    private ConnectOptions() {}

    private ConnectOptions with(Consumer<ConnectOptions> change) {
        ConnectOptions copy = new ConnectOptions();
        copy.localAddress = localAddress;
        copy.happyEyeballsDelay = happyEyeballsDelay;
        copy.socketOptions = socketOptions;
        copy.stallTimeout = stallTimeout;
        copy.streamLimit = streamLimit;
        copy.tls = tls;
        copy.connectTimeout = connectTimeout;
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

    /**
     * How long each of the host's addresses gets to answer, before the next is tried or the connect fails with a
     * {@code ConnectException}. By default the system decides. To limit look-up and TLS too, use {@code withTimeout}.
     */
    public ConnectOptions withConnectTimeout(Duration timeout) {
        return with(copy -> copy.connectTimeout = OptionChecks.positive("connectTimeout", timeout));
    }

    /** See {@link #withConnectTimeout}. */
    public @Nullable Duration connectTimeout() {
        return connectTimeout;
    }

    /** {@code SO_KEEPALIVE}. Off by default. */
    public ConnectOptions withKeepAlive(boolean keepAlive) {
        return withOption(StandardSocketOptions.SO_KEEPALIVE, keepAlive);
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
        return socketOptions.containsKey(StandardSocketOptions.SO_KEEPALIVE);
    }

    /** See {@link #withStallTimeout}. */
    public Duration stallTimeout() {
        return stallTimeout;
    }

    /** See {@link #withStreamLimit}. */
    public int streamLimit() {
        return streamLimit;
    }

    /**
     * Sets {@code option} on the socket before it connects: one of {@code StandardSocketOptions}, or of
     * {@code jdk.net.ExtendedSocketOptions}. If the socket has no such option, opening it fails.
     */
    public <T> ConnectOptions withOption(SocketOption<T> option, T value) {
        return with(copy -> copy.socketOptions = OptionChecks.plus(socketOptions, option, value));
    }

    /** See {@link #withOption}. */
    public Map<SocketOption<?>, Object> socketOptions() {
        return socketOptions;
    }

    @Override
    public String toString() {
        return "ConnectOptions[localAddress=" + localAddress + ", connectTimeout=" + connectTimeout
                + ", happyEyeballsDelay=" + happyEyeballsDelay
                + ", keepAlive=" + keepAlive() + ", socketOptions=" + socketOptions + ", stallTimeout=" + stallTimeout
                + ", streamLimit=" + streamLimit
                + ", tls=" + (tls != null) + "]";
    }
}
