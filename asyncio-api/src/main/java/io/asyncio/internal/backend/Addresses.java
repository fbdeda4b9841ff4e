package io.asyncio.internal.backend;

import static io.asyncio.internal.log.Failures.caused;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import org.jspecify.annotations.Nullable;

/** Compares addresses, and puts them into messages. */
public final class Addresses {
    private Addresses() {}

    /** Whether a connection with these ends leaves this machine. */
    public static boolean areOfTwoHosts(@Nullable Object local, @Nullable Object remote) {
        return local instanceof InetSocketAddress near
                && remote instanceof InetSocketAddress far
                && !far.isUnresolved()
                && !far.getAddress().isLoopbackAddress()
                && !far.getAddress().equals(near.getAddress());
    }

    /** {@code host:port}, as people write it. */
    public static String show(@Nullable Object address) {
        if (address instanceof InetSocketAddress inet) {
            String host = inet.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        if (address instanceof UnixDomainSocketAddress unix && unix.toString().isEmpty()) {
            return "an unnamed Unix socket";
        }
        return String.valueOf(address);
    }

    public static BindException bindFailed(String verb, Object address, Throwable cause) {
        return caused(
                new BindException("Cannot " + verb + " " + show(address) + ": " + reason(cause) + which(address)),
                cause);
    }

    /** Keeps the type, by which callers tell a refusal from other failures. */
    public static IOException connectFailed(Object address, @Nullable Object local, Throwable cause) {
        String from = local == null ? "" : " from " + show(local);
        String message = "Cannot connect to " + show(address) + from + ": " + reason(cause) + which(address);
        IOException failure = cause instanceof ConnectException
                ? new ConnectException(message)
                : cause instanceof NoRouteToHostException
                        ? new NoRouteToHostException(message)
                        : cause instanceof BindException ? new BindException(message) : new SocketException(message);
        return caused(failure, cause);
    }

    /** A name may stand for several addresses, each with a failure of its own. */
    private static String which(Object address) {
        if (!(address instanceof InetSocketAddress inet) || inet.isUnresolved()) {
            return "";
        }
        String numeric = inet.getAddress().getHostAddress();
        return numeric.equals(inet.getHostString()) ? "" : " (at " + numeric + ")";
    }

    private static String reason(Throwable cause) {
        return cause.getMessage() != null ? cause.getMessage() : cause.toString();
    }
}
