package io.asyncio.netty.internal.repair;

import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.AttributeKey;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * On io_uring, Netty accepts sockets in blocking mode. The ring does not mind, but a direct send would hold up the loop
 * for as long as the peer takes nothing. It loads on any Netty.
 */
public final class UringBlocking {
    private static final byte IORING_OP_ACCEPT = 13;
    private static final int SOCK_NONBLOCK = 0x800;
    private static final int SOL_SOCKET = 1;
    private static final int SO_SNDTIMEO = 21;
    private static final AttributeKey<Boolean> UNBLOCKED = AttributeKey.valueOf(UringBlocking.class, "unblocked");

    private UringBlocking() {}

    /**
     * If {@code operation} is an accept of {@code listener}'s, has it give non-blocking sockets. Netty offers no way to
     * its flags but their field, so on the module path this does nothing.
     */
    static void unblockAccept(Channel listener, Object operation) {
        try {
            Field opcode = operation.getClass().getDeclaredField("opcode");
            Field flags = operation.getClass().getDeclaredField("union3");
            if (opcode.trySetAccessible()
                    && flags.trySetAccessible()
                    && opcode.getByte(operation) == IORING_OP_ACCEPT) {
                flags.setInt(operation, flags.getInt(operation) | SOCK_NONBLOCK);
                listener.attr(UNBLOCKED).set(true);
            }
        } catch (ReflectiveOperationException | IllegalArgumentException anotherNetty) {
            // Its sockets then write through the ring alone.
        }
    }

    /** Whether {@code channel} is an io_uring socket in blocking mode. */
    public static boolean blocks(Channel channel) {
        return ChannelFacts.isUring(channel)
                && channel.parent() != null
                && !channel.parent().hasAttr(UNBLOCKED);
    }

    /** Has a direct send on a socket that {@link #blocks} give up after a tick of the kernel's clock. */
    public static void limitSends(Channel channel) throws IOException {
        ByteBuffer oneMicrosecond = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.nativeOrder());
        oneMicrosecond.putLong(Long.BYTES, 1);
        ((Socket) ((UnixChannel) channel).fd()).setRawOpt(SOL_SOCKET, SO_SNDTIMEO, oneMicrosecond);
    }
}
