package io.asyncio.internal.transport;

import static io.asyncio.internal.log.Failures.caused;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.internal.tls.PeerCheck;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import java.io.IOException;
import java.net.SocketException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One TLS handshake, with its time limit, on a transport that is opening or open. All input that nobody has consumed
 * goes into it, so plaintext can never be read afterwards as if it were protected.
 */
public final class Handshake extends Operation<Transport> implements Interlude {
    private final Scheduler scheduler;
    private final StreamTransport transport;
    private final Tls tls;
    private final SSLEngine engine;
    private final Variables variables;
    private final Timer timer;
    private final List<Arrival> received;
    private boolean ready;
    private boolean over;

    private Handshake(StreamTransport transport, Tls tls, SSLEngine engine) {
        this.scheduler = transport.scheduler;
        this.transport = transport;
        this.tls = tls;
        this.engine = engine;
        this.variables = scheduler.copyVariables();
        this.timer = scheduler.after(tls.handshakeTimeout(), this::timedOut);
        this.received = transport.takeUnread();
        transport.setInterlude(this);
        whenDone((secured, failure) -> {
            if (isCancelled()) {
                scheduler.soon(this::resultRefused);
            }
        });
    }

    /** On the loop's thread, for a transport that has no protocol yet. */
    public static Operation<Transport> first(StreamTransport transport, Tls tls, SSLEngine engine) {
        Handshake handshake = new Handshake(transport, tls, engine);
        handshake.proceed();
        return handshake;
    }

    /** Turns an open connection to TLS, in place. */
    public static Operation<Transport> upgrade(Scheduler scheduler, Transport given, Tls tls) {
        StreamTransport transport = StreamTransport.readyFor("startTls", scheduler, given);
        if (!transport.wire().speaksTls()) {
            throw Wire.noTls(transport + " of " + scheduler);
        }
        SSLEngine engine = transport.settings.newEngine(tls);
        if (transport.isClosing()) {
            return Operation.failed(new SocketException("Cannot start TLS on " + transport + ": it is closed"));
        }
        Handshake handshake = new Handshake(transport, tls, engine);
        // Not at once: the wire may be in the middle of a read.
        scheduler.soon(() -> {
            handshake.ready = true;
            transport.syncSoon();
        });
        return handshake;
    }

    @Override
    public boolean isReady() {
        return ready && !transport.isClosing();
    }

    @Override
    public void proceed() {
        ready = false;
        received.addAll(transport.takeUnread());
        List<byte[]> bytes = new ArrayList<>();
        for (Arrival early : received) {
            if (early instanceof Chunk chunk) {
                bytes.add(chunk.takeAll());
            }
            early.discard();
        }
        received.clear();
        // The wire answers from deep in its own work, which is no place for a protocol's callbacks.
        transport.wire().secure(engine, tls.raggedEof(), bytes, cause -> scheduler.soon(() -> judge(cause)));
    }

    private void judge(@Nullable Throwable cause) {
        Exception objection = cause == null && !over ? PeerCheck.objection(engine) : null;
        if (objection != null) {
            transport.wire().end(Ending.CUT, false);
        }
        settle(objection != null ? objection : cause);
    }

    private void timedOut() {
        transport.wire().end(transport.hasQueued() ? Ending.CUT : Ending.ABORT, false);
        settle(new SocketException(
                "it took longer than " + tls.handshakeTimeout() + ". The option handshakeTimeout sets that time"));
    }

    private void settle(@Nullable Throwable cause) {
        if (over) {
            return;
        }
        over = true;
        scheduler.cancel(timer);
        if (cause != null) {
            IOException failure = describe(cause);
            // The wire is closing by itself, and an abort could cut off its alert.
            transport.end(Ending.LEAVE, failure);
            announce(failure);
        } else if (isCancelled()) {
            resultRefused();
        } else {
            transport.adaptToTls();
            complete(transport);
            transport.setInterlude(null);
        }
    }

    private void resultRefused() {
        transport.end(Ending.ABORT, new SocketException("startTls on " + transport + " was cancelled"));
    }

    @Override
    public boolean cutShort(@Nullable Throwable cause) {
        over = true;
        scheduler.cancel(timer);
        // Plaintext, or a part of the handshake: nothing for the protocol.
        received.addAll(transport.takeUnread());
        received.forEach(Arrival::discard);
        received.clear();
        return completeExceptionally(
                cause != null ? cause : new SocketException("Cannot start TLS on " + transport + ": it was closed"));
    }

    private void announce(IOException failure) {
        Variables previous = scheduler.enter(variables);
        try {
            tls.handshakeFailureHandler().accept(transport.remoteAddress(), failure);
        } catch (Throwable thrown) {
            scheduler.report("The handshakeFailureHandler of a Tls failed", thrown);
        } finally {
            scheduler.exit(previous);
        }
    }

    private IOException describe(Throwable cause) {
        String message =
                "The TLS handshake with " + Addresses.show(transport.remoteAddress()) + " failed: " + reason(cause);
        IOException failure = cause instanceof IOException && !(cause instanceof SSLException)
                ? new SocketException(message)
                : new SSLHandshakeException(message);
        return caused(failure, cause);
    }

    /** The JDK's words for the commonest failures name its own classes, and no remedy. */
    private String reason(Throwable cause) {
        for (Throwable link = cause; link != null; link = link.getCause()) {
            if (link instanceof CertificateExpiredException) {
                return "a certificate in its chain has expired (" + link.getMessage() + ")";
            }
            if (link instanceof CertificateException
                    && link.getCause() instanceof IllegalArgumentException
                    && String.valueOf(engine.getPeerHost()).contains("_")) {
                return "the JDK refuses the name " + engine.getPeerHost() + ", which has an underscore. Give another"
                        + " name of the certificate to Tls.withServerName";
            }
            if (link instanceof CertPathBuilderException && link.getCause() == null) {
                return "its certificate is not from a trusted authority. Tls.withTrust names those to trust";
            }
        }
        return cause.getMessage() != null ? cause.getMessage() : cause.toString();
    }

    @Override
    public boolean sharesWire() {
        return false;
    }

    @Override
    public String toString() {
        return "startTls";
    }
}
