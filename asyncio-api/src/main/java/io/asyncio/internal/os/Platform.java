package io.asyncio.internal.os;

/** The operating system, for the differences that no probe can find. One that is neither of these is taken for a BSD. */
public final class Platform {
    private static final String NAME = System.getProperty("os.name", "");

    public static final boolean IS_LINUX = NAME.equals("Linux");
    public static final boolean IS_WINDOWS = NAME.startsWith("Windows");

    private Platform() {}
}
