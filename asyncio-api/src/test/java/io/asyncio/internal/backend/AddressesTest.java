package io.asyncio.internal.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On addresses alone, since a test has no second host to connect to. */
final class AddressesTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, 192.0.2.2, true",
        "192.0.2.1, 192.0.2.1, false",
        "127.0.0.1, 127.0.0.2, false",
        "::1, ::1, false",
        "192.0.2.1, , false"
    })
    void aPeerIsOnAnotherHostOnlyIfItsAddressShowsIt(String local, String remote, boolean expected) {
        InetSocketAddress far = remote == null ? null : new InetSocketAddress(remote, 80);
        assertEquals(expected, Addresses.areOfTwoHosts(new InetSocketAddress(local, 4000), far));
    }
}
