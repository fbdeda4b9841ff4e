package io.asyncio.net;

import com.google.errorprone.annotations.CheckReturnValue;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a server listens. Immutable: each {@code with…} method returns a changed copy. */
@CheckReturnValue
public final class ServerOptions {
    /** The defaults, which each method gives. */
    public static final ServerOptions DEFAULT = new ServerOptions();

    private OptionalInt backlog = OptionalInt.empty();
    private boolean reuseAddress = true;
    private boolean reusePort;
    private Map<SocketOption<?>, Object> socketOptions = Map.of();
    private boolean startServing = true;
    private int maxConnections = Integer.MAX_VALUE;
    private Duration stallTimeout = OptionChecks.STALL_TIMEOUT;
    private int streamLimit = OptionChecks.STREAM_LIMIT;
    private @Nullable Tls tls;

    private ServerOptions() {}

    private ServerOptions with(Consumer<ServerOptions> change) {
        ServerOptions copy = new ServerOptions();
        copy.backlog = backlog;
        copy.reuseAddress = reuseAddress;
        copy.reusePort = reusePort;
        copy.socketOptions = socketOptions;
        copy.startServing = startServing;
        copy.maxConnections = maxConnections;
        copy.stallTimeout = stallTimeout;
        copy.streamLimit = streamLimit;
        copy.tls = tls;
        change.accept(copy);
        return copy;
    }

    /** How many connections the kernel holds until they are accepted. By default, the system's maximum. */
    public ServerOptions withBacklog(int backlog) {
        return with(copy -> copy.backlog = OptionalInt.of(OptionChecks.positive("backlog", backlog)));
    }

    /** {@code SO_REUSEADDR}, so that a restarted server gets its port back at once. On by default. */
    public ServerOptions withReuseAddress(boolean reuseAddress) {
        return with(copy -> copy.reuseAddress = reuseAddress);
    }

    /** {@code SO_REUSEPORT}, so that several servers share a port. Off by default. */
    public ServerOptions withReusePort(boolean reusePort) {
        return with(copy -> copy.reusePort = reusePort);
    }

    /** {@code SO_KEEPALIVE} on accepted connections. Off by default. */
    public ServerOptions withKeepAlive(boolean keepAlive) {
        return withOption(StandardSocketOptions.SO_KEEPALIVE, keepAlive);
    }

    /**
     * With false, nothing is accepted before {@link Server#startServing}. The JVM cannot bind without listening, so
     * clients wait in the backlog meanwhile.
     */
    public ServerOptions withStartServing(boolean startServing) {
        return with(copy -> copy.startServing = startServing);
    }

    /** The most connections at once. A client beyond them is reset, and a warning is logged. No limit by default. */
    public ServerOptions withMaxConnections(int maxConnections) {
        return with(copy -> copy.maxConnections = OptionChecks.positive("maxConnections", maxConnections));
    }

    /**
     * How long a peer may take nothing while its connection is closing, or is paused by the memory budget, before it is
     * cut off. 60 s by default.
     */
    public ServerOptions withStallTimeout(Duration stallTimeout) {
        return with(copy -> copy.stallTimeout = OptionChecks.positive("stallTimeout", stallTimeout));
    }

    /** For {@code Streams.startServer}: the longest line that a reader takes. 64 KiB by default. */
    public ServerOptions withStreamLimit(int streamLimit) {
        return with(copy -> copy.streamLimit = OptionChecks.positive("streamLimit", streamLimit));
    }

    /**
     * Speaks TLS to every client. The factory is called before the handshake, and {@code connectionMade} after it; if it
     * fails, the protocol gets no callback.
     */
    public ServerOptions withTls(Tls tls) {
        return with(copy -> copy.tls = tls.checkSide(true, "ServerOptions.withTls"));
    }

    /** See {@link #withTls}. Null for plaintext. */
    public @Nullable Tls tls() {
        return tls;
    }

    /** See {@link #withBacklog}. Empty for the system's maximum. */
    public OptionalInt backlog() {
        return backlog;
    }

    /** See {@link #withReuseAddress}. */
    public boolean reuseAddress() {
        return reuseAddress;
    }

    /** See {@link #withReusePort}. */
    public boolean reusePort() {
        return reusePort;
    }

    /** See {@link #withKeepAlive}. */
    public boolean keepAlive() {
        return socketOptions.containsKey(StandardSocketOptions.SO_KEEPALIVE);
    }

    /** See {@link #withStartServing}. */
    public boolean startServing() {
        return startServing;
    }

    /** See {@link #withMaxConnections}. */
    public int maxConnections() {
        return maxConnections;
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
     * Sets {@code option} on each accepted connection: one of {@code StandardSocketOptions}, or of
     * {@code jdk.net.ExtendedSocketOptions}. If the socket has no such option, opening it fails.
     */
    public <T> ServerOptions withOption(SocketOption<T> option, T value) {
        return with(copy -> copy.socketOptions = OptionChecks.plus(
                socketOptions, option, value, StandardSocketOptions.SO_REUSEADDR, StandardSocketOptions.SO_REUSEPORT));
    }

    /** See {@link #withOption}. */
    public Map<SocketOption<?>, Object> socketOptions() {
        return socketOptions;
    }

    @Override
    public String toString() {
        return "ServerOptions[backlog=" + (backlog.isPresent() ? backlog.getAsInt() : "most") + ", reuseAddress="
                + reuseAddress + ", reusePort=" + reusePort + ", keepAlive=" + keepAlive() + ", socketOptions="
                + socketOptions + ", startServing="
                + startServing + ", maxConnections=" + maxConnections + ", stallTimeout=" + stallTimeout
                + ", streamLimit=" + streamLimit + ", tls=" + (tls != null) + "]";
    }
}
