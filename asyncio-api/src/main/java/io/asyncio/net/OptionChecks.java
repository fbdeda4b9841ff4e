package io.asyncio.net;

import static java.util.Objects.requireNonNull;

import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The defaults and checks that the options share. */
final class OptionChecks {
    static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);
    static final int STREAM_LIMIT = 64 * 1024;

    private OptionChecks() {}

    /** {@code options} and one more. {@code ownMethods} are those that another method of the caller sets. */
    static <T> Map<SocketOption<?>, Object> plus(
            Map<SocketOption<?>, Object> options, SocketOption<T> option, T value, SocketOption<?>... ownMethods) {
        if (option.equals(StandardSocketOptions.SO_LINGER)) {
            throw new IllegalArgumentException("SO_LINGER would block the loop or cut a close short. To reset a"
                    + " connection, call Transport.reset; withStallTimeout limits a close");
        }
        if (List.of(ownMethods).contains(option)) {
            throw new IllegalArgumentException(option + " has a with… method of its own; use that");
        }
        Map<SocketOption<?>, Object> more = new LinkedHashMap<>(options);
        more.put(option, option.type().cast(requireNonNull(value, "value")));
        // Off is the default, and so must not be refused where there is no such option.
        more.remove(StandardSocketOptions.SO_KEEPALIVE, false);
        return Collections.unmodifiableMap(more);
    }

    static int positive(String option, int value) {
        if (value <= 0) {
            throw new IllegalArgumentException(option + " must be 1 or more, not " + value);
        }
        return value;
    }

    static Duration positive(String option, Duration value) {
        if (value.isZero() || value.isNegative()) {
            throw new IllegalArgumentException(option + " must be longer than zero, not " + value);
        }
        return value;
    }
}
