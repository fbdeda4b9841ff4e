package io.asyncio.net;

import java.time.Duration;

/** The defaults and checks that the options share. */
final class OptionChecks {
    static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);
    static final int STREAM_LIMIT = 64 * 1024;

    private OptionChecks() {}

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
