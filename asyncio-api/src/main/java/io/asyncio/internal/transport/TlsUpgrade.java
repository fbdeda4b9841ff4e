package io.asyncio.internal.transport;

import io.asyncio.Future;
import io.asyncio.internal.transport.AbstractTransport.Ending;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Turns an open connection to TLS, in place. All input that nobody has consumed goes into the handshake, so plaintext
 * can never be read afterwards as if it were protected.
 */
public final class TlsUpgrade implements Interlude {
    private final StreamTransport transport;
    private final Future<Transport> result;
    private final Handshake handshake;
    private final List<byte[]> received = new ArrayList<>();
    private boolean ready;

    private TlsUpgrade(StreamTransport transport, Tls tls, SSLEngine engine) {
        this.transport = transport;
        this.result = transport.io.loop().createFuture();
        this.handshake = new Handshake(transport.io, transport.wire(), tls, engine, this::handshakeEnded);
    }

    /** {@code unread} takes the input that the protocol was given and has only buffered. */
    public static Future<Transport> start(LoopIo io, Transport given, Tls tls, Supplier<byte[]> unread) {
        StreamTransport transport = StreamTransport.readyFor("startTls", io, given);
        transport.io.checkSpeaks(tls);
        SSLEngine engine = transport.settings.newEngine(tls);
        if (transport.isClosing()) {
            Future<Transport> refused = io.loop().createFuture();
            refused.setException(new SocketException("Cannot start TLS on " + transport + ": it is closed"));
            return refused;
        }
        TlsUpgrade upgrade = new TlsUpgrade(transport, tls, engine);
        upgrade.received.add(unread.get());
        transport.beginInterlude(upgrade);
        // Not at once: a delivery that is under way has yet to put back what remains of its chunk.
        io.loop().callSoon(() -> {
            upgrade.ready = true;
            transport.syncSoon();
        });
        upgrade.result.addDoneCallback(done -> upgrade.handshake.close());
        return upgrade.result;
    }

    @Override
    public boolean isReady() {
        return ready && !transport.isClosing();
    }

    @Override
    public void proceed() {
        ready = false;
        received.addAll(transport.takeUndelivered());
        handshake.begin(List.copyOf(received));
        received.clear();
    }

    private void handshakeEnded(@Nullable IOException failure) {
        if (failure != null) {
            result.trySetException(failure);
            // The wire is closing by itself, and an abort could cut off its alert.
            transport.end(Ending.LEAVE, failure);
        } else if (result.trySetResult(transport)) {
            transport.useTlsMarks();
            transport.endInterlude();
        } else {
            transport.end(Ending.ABORT, new SocketException("startTls on " + transport + " was cancelled"));
        }
    }

    @Override
    public void cutShort(@Nullable Throwable cause) {
        handshake.forget();
        // Plaintext, or a part of the handshake: nothing for the protocol.
        transport.takeUndelivered();
        result.trySetException(
                cause != null ? cause : new SocketException("Cannot start TLS on " + transport + ": it was closed"));
    }

    @Override
    public boolean allowsEof() {
        return false;
    }

    @Override
    public String toString() {
        return "startTls";
    }
}
