package io.asyncio.net;

import java.net.SocketAddress;

/**
 * What {@code EventLoop.sockRecvFrom} gives.
 *
 * @param data the datagram's bytes, which are the caller's to keep
 * @param sender who sent it
 */
@SuppressWarnings("ArrayRecordComponent") // A pair of results, not a value to compare.
public record ReceivedDatagram(byte[] data, SocketAddress sender) {}
