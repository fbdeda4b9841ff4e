package io.asyncio.netty;

import io.netty.channel.ChannelException;
import io.netty.channel.socket.ChannelOutputShutdownException;
import io.netty.channel.unix.Errors;
import io.netty.handler.codec.DecoderException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.util.regex.Pattern;

/** Gives a socket's failure the same type and words on every back end: the JDK's type, and the system's words. */
final class SocketFailures {
    /** As in "connect(..) failed with error(-111): ". */
    private static final Pattern SYSTEM_CALL = Pattern.compile("^[\\w ]+\\(\\.\\.\\) failed[^:]*: ");

    private SocketFailures() {}

    /** Leaves alone whatever is not an I/O failure. */
    static Throwable normalise(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (cause instanceof ClosedChannelException) {
            return caused(new SocketException("The connection is closed"), cause);
        }
        if (cause instanceof FileNotFoundException && cause.getMessage() == null) {
            // How the native back ends say that a Unix socket's path is missing.
            return caused(new SocketException("No such file or directory"), cause);
        }
        String message = String.valueOf(cause.getMessage());
        if (message.startsWith("epoll_ctl") && message.contains("No such file")) {
            return new HostEpoll.BugException(cause);
        }
        String words = SYSTEM_CALL.matcher(message).replaceFirst("");
        if (cause instanceof Errors.NativeIoException || cause.getClass() == IOException.class) {
            return caused(
                    words.contains("already in use") ? new BindException(words) : new SocketException(words), cause);
        }
        return cause instanceof ConnectException && !words.equals(message)
                ? caused(new ConnectException(words), cause)
                : cause;
    }

    /** As {@link #normalise}, for a caller that declares {@code IOException}. */
    static IOException asIo(Throwable failure) {
        Throwable cause = normalise(failure);
        return cause instanceof IOException io ? io : caused(new SocketException(cause.toString()), cause);
    }

    private static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof ChannelOutputShutdownException
                || failure instanceof ChannelException
                || failure instanceof DecoderException
                || failure instanceof UncheckedIOException
                // Netty's copy with the address appended. Our own message names it.
                || failure.getClass().getSimpleName().startsWith("Annotated");
        Throwable cause = failure.getCause();
        return wrapper && (cause instanceof IOException || cause instanceof UncheckedIOException)
                ? unwrap(cause)
                : failure;
    }

    private static IOException caused(IOException failure, Throwable cause) {
        failure.initCause(cause);
        return failure;
    }
}
