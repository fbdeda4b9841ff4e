package io.asyncio.internal.tls;

import java.net.IDN;

/** Host names as DNS and certificates spell them. */
public final class HostNames {
    private HostNames() {}

    /** The {@code xn--} form of a name outside ASCII, as in Python. One that has none is left for the look-up to refuse. */
    public static String toAscii(String name) {
        try {
            return name.chars().allMatch(each -> each < 0x80) ? name : IDN.toASCII(name, IDN.ALLOW_UNASSIGNED);
        } catch (IllegalArgumentException malformed) {
            return name;
        }
    }
}
