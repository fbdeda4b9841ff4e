package io.asyncio.internal.transport;

import io.asyncio.TimerHandle;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Connects to the first of a host's addresses that answers, and gives the connection its protocol. */
final class Connecting<P extends Protocol> extends StreamOpening<P> {
    private final SocketAddress remote;
    private final ConnectOptions options;
    private final ArrayDeque<SocketAddress> untried = new ArrayDeque<>();
    private final List<IOException> failures = new ArrayList<>();
    private List<InetSocketAddress> locals = List.of();
    private int attemptsUnderWay;
    private boolean answered;
    private @Nullable TimerHandle nextAttempt;

    Connecting(LoopIo io, ProtocolFactory<P> factory, SocketAddress remote, ConnectOptions options) {
        super(io, factory, TransportSettings.of(options).dialling(remote), options.tls());
        this.remote = remote;
        this.options = options;
    }

    @Override
    void begin() {
        addDoneCallback(done -> cancelNextAttempt());
        if (!(remote instanceof InetSocketAddress named)) {
            untried.add(remote);
            attempt();
            return;
        }
        then(io.resolve(options.localAddress()), resolvedLocals -> {
            locals = resolvedLocals;
            then(io.resolve(named), remotes -> {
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
        cancelNextAttempt();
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
        then(
                io.network().connect(address, local, options),
                this::connected,
                cause -> failed(address, cause),
                Wire::abort);
        Duration delay = options.happyEyeballsDelay();
        if (delay != null && !untried.isEmpty()) {
            nextAttempt = loop().callLater(delay, () -> guarded(this::attempt));
        }
    }

    private void cancelNextAttempt() {
        if (nextAttempt != null) {
            nextAttempt.cancel();
            nextAttempt = null;
        }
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

    private void connected(Wire wire) throws Exception {
        // A TLS handshake takes long enough for a second address to answer.
        if (answered) {
            wire.abort();
            return;
        }
        answered = true;
        cancelNextAttempt();
        establish(wire);
    }
}
