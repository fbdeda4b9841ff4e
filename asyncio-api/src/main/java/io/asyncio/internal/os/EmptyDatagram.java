package io.asyncio.internal.os;

import static java.net.StandardSocketOptions.SO_REUSEADDR;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;

/** A connected JDK socket claims to send an empty datagram, and does not. An unconnected one at its address does. */
public final class EmptyDatagram {
    private EmptyDatagram() {}

    public static void sendToPeerOf(DatagramChannel connected) throws IOException {
        InetSocketAddress local = (InetSocketAddress) connected.getLocalAddress();
        boolean reusable = connected.getOption(SO_REUSEADDR);
        try (DatagramChannel twin = DatagramChannel.open(
                local.getAddress() instanceof Inet6Address
                        ? StandardProtocolFamily.INET6
                        : StandardProtocolFamily.INET)) {
            connected.setOption(SO_REUSEADDR, true);
            twin.setOption(SO_REUSEADDR, true).bind(local).send(ByteBuffer.allocate(0), connected.getRemoteAddress());
        } catch (IOException failure) {
            // Windows lets no second socket have the address.
            SocketException refusal = new SocketException("Cannot send an empty datagram from a connected socket here ("
                    + failure.getMessage()
                    + "); open it with DatagramOptions.local, or do not connect it, and name the recipient");
            refusal.initCause(failure);
            throw refusal;
        } finally {
            connected.setOption(SO_REUSEADDR, reusable);
        }
    }
}
