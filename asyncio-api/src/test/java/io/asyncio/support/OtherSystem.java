package io.asyncio.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.asyncio.internal.os.Platform;

/** Makes the library, in a {@link ChildJvm}, take the way that it would on another system. The kernel stays the same. */
public enum OtherSystem {
    MAC("Mac OS X"),
    WINDOWS("Windows 11");

    private final String osName;

    OtherSystem(String osName) {
        this.osName = osName;
    }

    /** Before the first use of the library. The JDK and Netty go on seeing the real system. */
    public void pretend() {
        String real = System.setProperty("os.name", osName);
        assertEquals(this == WINDOWS, Platform.IS_WINDOWS);
        assertFalse(Platform.IS_LINUX);
        System.setProperty("os.name", real);
    }
}
