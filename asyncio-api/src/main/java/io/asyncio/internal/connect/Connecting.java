package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.TransportSettings;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Connects to the first of a host's addresses that answers, and gives the connection its protocol. */
public final class Connecting<P extends Protocol> extends StreamOpening<P> {
    private final Backend backend;
    private final TransportSettings settings;
    private final @Nullable Security security;
    private final SocketAddress remote;
    private final ConnectOptions options;
    private final ArrayDeque<SocketAddress> untried = new ArrayDeque<>();
    private final List<IOException> failures = new ArrayList<>();
    private List<InetSocketAddress> locals = List.of();
    private int attemptsUnderWay;
    private boolean answered;
    private @Nullable Timer nextAttempt;

    public Connecting(Backend backend, ProtocolFactory<P> factory, SocketAddress remote, ConnectOptions options) {
        super(backend.scheduler(), backend.scheduler().copyVariables(), factory);
        if (remote instanceof UnixDomainSocketAddress) {
            Unfit.refuseRouting(options, "the Unix socket " + remote);
            Unfit.refuse(options.keepAlive(), "keepAlive", "the Unix socket " + remote);
        }
        this.backend = backend;
        this.settings = TransportSettings.of(options, remote);
        this.security = Security.of(backend, options.tls(), settings);
        this.remote = remote;
        this.options = options;
    }

    @Override
    protected void begin() {
        if (!(remote instanceof InetSocketAddress named)) {
            untried.add(remote);
            attempt();
            return;
        }
        then(backend.resolve(options.localAddress()), resolvedLocals -> {
            locals = resolvedLocals;
            then(backend.resolve(named), remotes -> {
                untried.addAll(options.happyEyeballsDelay() == null ? remotes : alternatingFamilies(remotes));
                attempt();
            });
        });
    }

    private static List<InetSocketAddress> alternatingFamilies(List<InetSocketAddress> addresses) {
        ArrayDeque<InetSocketAddress> preferred = new ArrayDeque<>();
        ArrayDeque<InetSocketAddress> others = new ArrayDeque<>();
        addresses.forEach(address -> (isSameFamily(address, addresses.get(0)) ? preferred : others).add(address));
        List<InetSocketAddress> ordered = new ArrayList<>();
        while (ordered.size() < addresses.size()) {
            List.of(preferred, others).stream()
                    .filter(family -> !family.isEmpty())
                    .forEach(family -> ordered.add(family.remove()));
        }
        return ordered;
    }

    static boolean isSameFamily(InetSocketAddress one, InetSocketAddress other) {
        return one.getAddress() instanceof Inet6Address == other.getAddress() instanceof Inet6Address;
    }

    private void attempt() {
        scheduler.cancel(nextAttempt);
        SocketAddress address = untried.remove();
        InetSocketAddress local = locals.stream()
                .filter(each -> address instanceof InetSocketAddress inet && isSameFamily(each, inet))
                .findFirst()
                .orElse(null);
        attemptsUnderWay++;
        if (local == null && !locals.isEmpty()) {
            failed(address, new SocketException("the local address is of another family"));
            return;
        }
        Operation<Wire> connect = backend.network().connect(address, local, options);
        limit(connect, options.connectTimeout());
        // Within the connect's own completion, for a native back end reads a closing peer even with reading off.
        var attached = connect.handle(
                (wire, failure) -> failure == null ? new StreamTransport(scheduler, wire, settings) : null);
        then(connect, wire -> connected(requireNonNull(attached.join())), cause -> failed(address, cause));
        Duration delay = options.happyEyeballsDelay();
        if (delay != null && !untried.isEmpty()) {
            nextAttempt = scheduler.after(delay, () -> guarded(this, Connecting::attempt));
        }
    }

    private void limit(Operation<Wire> connect, @Nullable Duration timeout) {
        if (timeout != null) {
            Timer timer = scheduler.after(
                    timeout,
                    () -> connect.completeExceptionally(new ConnectException(
                            "no answer in " + timeout + ". The option connectTimeout sets that time")));
            connect.whenDone((wire, failure) -> scheduler.cancel(timer));
        }
    }

    @Override
    protected void abandon() {
        scheduler.cancel(nextAttempt);
        super.abandon();
    }

    private void failed(SocketAddress address, Throwable cause) {
        if (answered) {
            return;
        }
        attemptsUnderWay--;
        failures.add(Addresses.connectFailed(address, options.localAddress(), cause));
        if (!untried.isEmpty()) {
            attempt();
        } else if (attemptsUnderWay == 0) {
            failWithAll(failures);
        }
    }

    private void connected(StreamTransport transport) throws Exception {
        // A TLS handshake takes long enough for a second address to answer.
        if (answered) {
            transport.abort();
            return;
        }
        answered = true;
        scheduler.cancel(nextAttempt);
        establish(transport, security);
    }
}
