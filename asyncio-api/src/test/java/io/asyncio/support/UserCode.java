package io.asyncio.support;

import java.io.IOException;

/** For tests in the library's own packages, whose frames a stack trace does not count as a user's. */
public final class UserCode {
    private UserCode() {}

    public static final class RefusalException extends IOException {}

    public static void fail() throws IOException {
        throw new IOException("expected");
    }
}
