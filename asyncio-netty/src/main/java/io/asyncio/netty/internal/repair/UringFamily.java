package io.asyncio.netty.internal.repair;

import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Netty's io_uring listeners always have an IPv6 socket, on which 0.0.0.0 becomes :: and takes IPv6 clients too. */
public final class UringFamily {
    private UringFamily() {}

    /**
     * Gives a new listener an IPv4 socket. Netty offers no way to it but its field, so on the module path this does
     * nothing, and the listener has to turn IPv6 clients away itself.
     */
    public static void useIpv4(UnixChannel listener) throws IOException {
        try {
            Field socket = Class.forName("io.netty.channel.uring.AbstractIoUringChannel")
                    .getDeclaredField("socket");
            Method open = socket.getType().getDeclaredMethod("newSocketStream", boolean.class);
            if (socket.trySetAccessible() && open.trySetAccessible()) {
                FileDescriptor first = listener.fd();
                socket.set(listener, open.invoke(null, false));
                first.close();
            }
        } catch (ReflectiveOperationException anotherNetty) {
            // The same holds then.
        }
    }
}
