package io.asyncio.internal.raw;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.os.EmptyDatagram;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.ReceivedDatagram;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The {@code sock…} methods of an {@code EventLoop}. */
public final class RawSockets {
    /** So that a fast peer cannot keep the loop to one file. */
    private static final long MOST_OF_A_FILE_PER_TURN = 1 << 20;

    private final Scheduler scheduler;
    private final ChannelWatches watches;
    private final Scratch scratch;

    public RawSockets(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.watches = ChannelWatches.of(scheduler);
        this.scratch = Scratch.of(scheduler);
    }

    public ChannelWatches watches() {
        return watches;
    }

    public Operation<SocketChannel> accept(ServerSocketChannel listener) {
        SocketCall<SocketChannel> accepting =
                new SocketCall<>(scheduler, watches, "sockAccept", listener, Readiness.READ);
        return accepting.start(call -> {
            SocketChannel client = listener.accept();
            if (client != null) {
                client.configureBlocking(false);
                call.complete(client);
            }
        });
    }

    public Operation<@Nullable Void> connect(SocketChannel channel, SocketAddress address) {
        SocketCall<@Nullable Void> connecting =
                new SocketCall<>(scheduler, watches, "sockConnect", channel, Readiness.WRITE);
        boolean[] begun = {false};
        return connecting.start(requireNonNull(address, "address"), (call, resolved) -> {
            try {
                if (begun[0] ? channel.finishConnect() : channel.connect(resolved)) {
                    connecting.complete(null);
                }
                begun[0] = true;
            } catch (ConnectException nameless) {
                throw new ConnectException("Could not connect to " + resolved + ": " + nameless.getMessage());
            }
        });
    }

    public <C extends SelectableChannel & ReadableByteChannel> Operation<byte @Nullable []> receive(
            C channel, int most) {
        checkRoom("sockRecv", most);
        SocketCall<byte @Nullable []> receiving =
                new SocketCall<>(scheduler, watches, "sockRecv", channel, Readiness.READ);
        return receiving.start(call -> {
            Integer count = read(channel, scratch.clear(most));
            if (count != null) {
                receiving.complete(count < 0 ? null : scratch.content());
            }
        });
    }

    public <C extends SelectableChannel & ReadableByteChannel> Operation<Integer> receiveInto(
            C channel, ByteBuffer buffer) {
        checkRoom("sockRecvInto", buffer.remaining());
        SocketCall<Integer> receiving = new SocketCall<>(scheduler, watches, "sockRecvInto", channel, Readiness.READ);
        return receiving.start(call -> {
            ByteBuffer room = roomFor(buffer);
            Integer count = read(channel, room);
            if (count != null) {
                handOn(room, buffer);
                call.complete(count);
            }
        });
    }

    /** The count, -1 at the end of the stream, or null if nothing has come: an empty datagram is something. */
    private static @Nullable Integer read(ReadableByteChannel channel, ByteBuffer buffer) throws IOException {
        if (channel instanceof DatagramChannel datagrams) {
            int before = buffer.position();
            return datagrams.receive(buffer) == null ? null : buffer.position() - before;
        }
        int count = channel.read(buffer);
        return count == 0 ? null : count;
    }

    public Operation<ReceivedDatagram> receiveFrom(DatagramChannel channel, int most) {
        checkRoom("sockRecvFrom", most);
        SocketCall<ReceivedDatagram> receiving =
                new SocketCall<>(scheduler, watches, "sockRecvFrom", channel, Readiness.READ);
        return receiving.start(call -> {
            SocketAddress sender = channel.receive(scratch.clear(most));
            if (sender != null) {
                call.complete(new ReceivedDatagram(scratch.content(), sender));
            }
        });
    }

    public Operation<SocketAddress> receiveFromInto(DatagramChannel channel, ByteBuffer buffer) {
        checkRoom("sockRecvFromInto", buffer.remaining());
        SocketCall<SocketAddress> receiving =
                new SocketCall<>(scheduler, watches, "sockRecvFromInto", channel, Readiness.READ);
        return receiving.start(call -> {
            ByteBuffer room = roomFor(buffer);
            SocketAddress sender = channel.receive(room);
            if (sender != null) {
                handOn(room, buffer);
                call.complete(sender);
            }
        });
    }

    public <C extends SelectableChannel & WritableByteChannel> Operation<@Nullable Void> sendAll(
            C channel, byte[] data) {
        SocketCall<@Nullable Void> sending =
                new SocketCall<>(scheduler, watches, "sockSendAll", channel, Readiness.WRITE);
        ByteBuffer[] unsent = {ByteBuffer.wrap(data)};
        sending.start(call -> {
            if (data.length == 0 && channel instanceof DatagramChannel datagrams && datagrams.isConnected()) {
                EmptyDatagram.sendToPeerOf(datagrams);
            }
            if (write(channel, unsent[0])) {
                sending.complete(null);
            }
        });
        if (!sending.isDone()) {
            unsent[0] = ByteBuffer.wrap(Arrays.copyOfRange(data, unsent[0].position(), data.length));
        }
        return sending;
    }

    /** Returns whether the kernel took it all. */
    private boolean write(WritableByteChannel channel, ByteBuffer data) throws IOException {
        while (data.hasRemaining()) {
            if (!scratch.writeOnce(channel, data, data.remaining())) {
                return false;
            }
        }
        return true;
    }

    public Operation<Integer> sendTo(DatagramChannel channel, byte[] data, SocketAddress address) {
        SocketCall<Integer> sending = new SocketCall<>(scheduler, watches, "sockSendTo", channel, Readiness.WRITE);
        ByteBuffer datagram = ByteBuffer.wrap(data.clone());
        return sending.start(requireNonNull(address, "address"), (call, resolved) -> {
            if (data.length == 0 && resolved.equals(channel.getRemoteAddress())) {
                EmptyDatagram.sendToPeerOf(channel);
                call.complete(0);
                return;
            }
            int count = channel.send(datagram, resolved);
            if (!datagram.hasRemaining()) {
                call.complete(count);
            }
        });
    }

    public Operation<Long> sendFile(SocketChannel channel, FileChannel file, long offset, long count) {
        if (offset < 0 || count < 0) {
            throw new IllegalArgumentException(
                    "sockSendFile needs an offset and a count of 0 or more, not " + offset + " and " + count);
        }
        SocketCall<Long> sending = new SocketCall<>(scheduler, watches, "sockSendFile", channel, Readiness.WRITE);
        long[] sent = {0};
        return sending.start(call -> {
            sent[0] += file.transferTo(offset + sent[0], Math.min(count - sent[0], MOST_OF_A_FILE_PER_TURN), channel);
            file.position(offset + sent[0]);
            if (sent[0] == count || offset + sent[0] >= file.size()) {
                call.complete(sent[0]);
            }
        });
    }

    private static void checkRoom(String method, int room) {
        if (room <= 0) {
            throw new IllegalArgumentException(method + " needs room for 1 byte or more, not " + room);
        }
    }

    private ByteBuffer roomFor(ByteBuffer target) {
        return target.hasArray() ? scratch.clear(target.remaining()) : target;
    }

    private static void handOn(ByteBuffer room, ByteBuffer target) {
        if (target.hasArray()) {
            target.put(room.flip());
        }
    }
}
