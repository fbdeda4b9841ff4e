package io.asyncio.netty.internal.kernel;

import static io.asyncio.internal.log.Failures.caused;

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
public final class SocketFailures {
    /** Netty's preface to the system's words, as in "connect(..) failed with error(-111): ". Only for show. */
    private static final Pattern SYSTEM_CALL = Pattern.compile("^[\\w ]+\\(\\.\\.\\) failed[^:]*: ");

    private SocketFailures() {}

    /** Leaves alone whatever is not an I/O failure. */
    public static Throwable normalise(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (cause instanceof ClosedChannelException) {
            return caused(new SocketException("The connection is closed"), cause);
        }
        if (cause instanceof FileNotFoundException && cause.getMessage() == null) {
            // How the native back ends say that a Unix socket's path is missing.
            return caused(new SocketException("No such file or directory"), cause);
        }
        String message = String.valueOf(cause.getMessage());
        String words = SYSTEM_CALL.matcher(message).replaceFirst("");
        if (cause instanceof Errors.NativeIoException || cause.getClass() == IOException.class) {
            return caused(new SocketException(words), cause);
        }
        return cause instanceof ConnectException && !words.equals(message)
                ? caused(new ConnectException(words), cause)
                : cause;
    }

    /** As {@link #normalise}, for a caller that declares {@code IOException}. */
    public static IOException asIo(Throwable failure) {
        Throwable cause = normalise(failure);
        return cause instanceof IOException io ? io : caused(new SocketException(cause.toString()), cause);
    }

    /** As {@link #asIo}, for the failure of a bind. */
    public static BindException ofBind(Throwable failure) {
        IOException cause = asIo(failure);
        return cause instanceof BindException bind ? bind : caused(new BindException(cause.getMessage()), cause);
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
}
