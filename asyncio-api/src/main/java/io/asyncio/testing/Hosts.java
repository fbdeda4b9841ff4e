package io.asyncio.testing;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Resolves names without DNS. A name that it was not told of gets an address of its own. */
final class Hosts {
    private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");

    /** 198.18.0.0/15 is set aside for tests, so it does not clash with a program's own addresses. */
    private int lastMadeUp = 198 << 24 | 18 << 16;

    private final Map<String, List<InetAddress>> known;

    Hosts(Map<String, List<InetAddress>> given) {
        known = new HashMap<>(given);
    }

    /** Takes only a literal, for which the JDK makes no look-up. */
    static InetAddress parse(String literal) throws UnknownHostException {
        if (IPV4.matcher(literal).matches()) {
            return InetAddress.getByName(literal);
        }
        if (!literal.contains(":")) {
            throw new UnknownHostException(literal + " is not an IP address");
        }
        return InetAddress.getByName(literal.startsWith("[") ? literal : "[" + literal + "]");
    }

    List<InetAddress> resolve(String host) throws UnknownHostException {
        if (host.contains(":") || host.matches("[0-9.]+")) {
            return List.of(parse(host));
        }
        String name = host.toLowerCase(Locale.ROOT);
        List<InetAddress> addresses = known.get(name);
        if (addresses == null) {
            addresses = name.endsWith(".invalid") ? List.of() : List.of(makeUp(name));
            known.put(name, addresses);
        }
        if (addresses.isEmpty()) {
            throw new UnknownHostException("The host " + host + " is unknown");
        }
        return addresses;
    }

    private InetAddress makeUp(String name) throws UnknownHostException {
        int address = name.equals("localhost") ? 127 << 24 | 1 : ++lastMadeUp;
        return InetAddress.getByAddress(
                name, ByteBuffer.allocate(4).putInt(address).array());
    }
}
