package io.asyncio.netty.internal.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.internal.os.Platform;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import org.jspecify.annotations.Nullable;

/** Converts between the JDK's Unix addresses, which users see, and those of Netty's native back ends. */
public final class UnixAddresses {
    /** What the JDK allows. The BSDs have less room. */
    private static final int LONGEST_PATH = Platform.IS_LINUX || Platform.IS_WINDOWS ? 106 : 102;

    private UnixAddresses() {}

    /** A native server deletes its path when it closes, whoever's file that is by then. So this one forgets the path. */
    public static final class Native extends DomainSocketAddress {
        private volatile boolean forgotten;

        public Native(UnixDomainSocketAddress address) {
            super(address.getPath().toString());
        }

        public void forget() {
            forgotten = true;
        }

        @Override
        public String path() {
            return forgotten ? "" : super.path();
        }
    }

    /** The native back ends would cut a long path short, and use another file. */
    public static void checkLength(UnixDomainSocketAddress address) throws SocketException {
        int length = address.getPath().toString().getBytes(UTF_8).length;
        if (length == 0 || length > LONGEST_PATH) {
            throw new SocketException("a Unix socket's path has from 1 to " + LONGEST_PATH + " bytes, not " + length);
        }
    }

    /** Leaves other kinds of address alone. An abstract name, which no {@code Path} can hold, counts as none. */
    public static @Nullable SocketAddress forUsers(@Nullable SocketAddress address) {
        return address instanceof DomainSocketAddress unix
                ? UnixDomainSocketAddress.of(unix.path().replaceFirst("(?s)\0.*", ""))
                : address;
    }
}
