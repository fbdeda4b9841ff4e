package io.asyncio.netty;

import io.asyncio.netty.internal.repair.NettyVersion;
import java.util.Locale;
import java.util.Optional;

/** How a loop that we own waits for I/O. An attached loop uses whatever its host does. */
public enum IoBackend {
    /** The JDK's selector, and the default: it runs everywhere and loads no native code. */
    NIO,
    /** Linux's epoll. It needs {@code io.netty:netty-transport-native-epoll} with this machine's classifier. */
    EPOLL,
    /** Linux's io_uring. It needs {@code io.netty:netty-transport-native-io_uring} with this machine's classifier. */
    IO_URING;

    /** Why it cannot be used here, or empty if it can. Asking loads its native library. */
    public Optional<String> unavailabilityReason() {
        if (!NettyVersion.HAS_IO_HANDLERS) {
            return Optional.of("a loop of our own needs Netty 4.2, and this app has 4.1; use NettyLoop.attach");
        }
        String fix = "; it needs Linux and the dependency io.netty:netty-transport-native-" + this
                + " with this machine's classifier, such as linux-x86_64";
        try {
            Throwable cause = IoHandlers.unavailabilityCause(this);
            return cause == null ? Optional.empty() : Optional.of(cause + fix);
        } catch (NoClassDefFoundError missing) {
            return Optional.of("its classes are missing" + fix);
        }
    }

    /** Whether it can be used here. Asking loads its native library. */
    public boolean isAvailable() {
        return unavailabilityReason().isEmpty();
    }

    /** {@code nio}, {@code epoll} or {@code io_uring}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
