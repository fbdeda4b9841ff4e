package io.asyncio.examples.echo;

import java.util.Locale;

/** The ways to write the same program. */
enum Style {
    PROTOCOL,
    STREAMS,
    EMBEDDED;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
