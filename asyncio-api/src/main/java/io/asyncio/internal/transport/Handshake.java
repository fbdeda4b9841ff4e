package io.asyncio.internal.transport;

import io.asyncio.ErrorReport;
import io.asyncio.TimerHandle;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.Tls;
import java.io.IOException;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateExpiredException;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One TLS handshake on a wire, with its time limit. Its owner is told once, in the context that made it, with null or
 * the failure. After a failure the wire closes by itself.
 */
final class Handshake implements Resources.Resource {
    private final LoopIo io;
    private final Scheduler scheduler;
    private final Wire wire;
    private final Tls tls;
    private final SSLEngine engine;
    private final Consumer<@Nullable IOException> owner;
    private final Variables variables;
    private final TimerHandle timer;
    private boolean over;

    Handshake(LoopIo io, Wire wire, Tls tls, SSLEngine engine, Consumer<@Nullable IOException> owner) {
        this.io = io;
        this.scheduler = io.scheduler();
        this.wire = wire;
        this.tls = tls;
        this.engine = engine;
        this.owner = owner;
        this.variables = scheduler.copyVariables();
        this.timer = io.loop().callLater(tls.handshakeTimeout(), this::timedOut);
        scheduler.resources().add(this);
    }

    /** On the loop's thread. {@code received} is input that was read already, and belongs to the handshake. */
    void begin(List<byte[]> received) {
        // The wire answers from deep in its own work, which is no place for a protocol's callbacks.
        wire.secure(engine, received, cause -> scheduler.enqueue(Job.of(() -> settle(cause))));
    }

    private void timedOut() {
        wire.abort();
        settle(new SocketException(
                "it took longer than " + tls.handshakeTimeout() + ". The option handshakeTimeout sets that time"));
    }

    private void settle(@Nullable Throwable cause) {
        if (over) {
            return;
        }
        Variables previous = scheduler.enter(variables);
        try {
            IOException failure = cause == null ? null : describe(cause);
            finish(failure);
            if (failure != null) {
                announce(failure);
            }
        } finally {
            scheduler.exit(previous);
        }
    }

    private void announce(IOException failure) {
        try {
            tls.handshakeFailureHandler().accept(wire.remoteAddress(), failure);
        } catch (Throwable thrown) {
            io.loop().callExceptionHandler(ErrorReport.of("The handshakeFailureHandler of a Tls failed", thrown));
        }
    }

    private IOException describe(Throwable cause) {
        String message = subject() + " failed: " + reason(cause);
        IOException failure = cause instanceof IOException && !(cause instanceof SSLException)
                ? new SocketException(message)
                : new SSLHandshakeException(message);
        failure.initCause(cause);
        return failure;
    }

    /** The JDK's words for the commonest failures name its own classes, and no remedy. */
    private static String reason(Throwable cause) {
        for (Throwable link = cause; link != null; link = link.getCause()) {
            if (link instanceof CertificateExpiredException) {
                return "a certificate in its chain has expired (" + link.getMessage() + ")";
            }
        }
        String words = cause.getMessage() != null ? cause.getMessage() : cause.toString();
        return cause.getCause() instanceof GeneralSecurityException && words.contains("path building failed")
                ? "its certificate is not from a trusted authority. Tls.withTrust names those to trust"
                : words;
    }

    private String subject() {
        return "The TLS handshake with " + Addresses.show(wire.remoteAddress());
    }

    /** Gives it up, unless its owner has been told already. */
    @Override
    public void close() {
        if (!over) {
            finish(new SocketException(subject() + " was given up"));
            scheduler.onLoop(wire::abort);
        }
    }

    @Override
    public void terminate(String reason) {
        close();
    }

    /** Stops watching and tells nobody, for the owner is ending the wire. */
    void forget() {
        over = true;
        timer.cancel();
        scheduler.resources().remove(this);
    }

    private void finish(@Nullable IOException failure) {
        over = true;
        try {
            owner.accept(failure);
        } finally {
            // Last, so that the loop does not seem empty between the handshake and its transport.
            forget();
        }
    }
}
