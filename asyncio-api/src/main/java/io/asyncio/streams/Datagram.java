package io.asyncio.streams;

import java.net.InetSocketAddress;

/** One datagram that was received. */
public final class Datagram {
    private final byte[] data;
    private final InetSocketAddress sender;

    Datagram(byte[] data, InetSocketAddress sender) {
        this.data = data;
        this.sender = sender;
    }

    /** Its bytes, which are the caller's to keep. */
    public byte[] data() {
        return data;
    }

    /** Who sent it. */
    public InetSocketAddress sender() {
        return sender;
    }

    @Override
    public String toString() {
        return data.length + " bytes from " + sender;
    }
}
