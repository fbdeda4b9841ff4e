package io.asyncio.netty.internal.repair;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells Netty 4.2 from 4.1. Types that only 4.2 has are named only in classes that 4.1 never reaches, because even a method that is never called can keep its class
 * from loading.
 */
public final class NettyVersion {
    public static final boolean HAS_IO_HANDLERS = find("io.netty.channel.IoHandler") != null;

    private static final Map<String, Integer> OLDEST_PATCH = Map.of("4.1", 100, "4.2", 2);
    private static final Pattern NUMBER = Pattern.compile("([0-9]+\\.[0-9]+)\\.([0-9]{1,9})\\b.*");

    /** A class of each jar that we use, which loads without the others. */
    private static final Map<String, String> LANDMARKS = Map.of(
            "netty-common", "io.netty.util.ReferenceCounted",
            "netty-buffer", "io.netty.buffer.ByteBufAllocator",
            "netty-transport", "io.netty.channel.ChannelId",
            "netty-codec", "io.netty.handler.codec.CodecException",
            "netty-handler", "io.netty.handler.ssl.ClientAuth");

    private static final @Nullable String OBJECTION = findObjection();

    private NettyVersion() {}

    /** Throws if this app's Netty is too old, or a mix of 4.1 and 4.2. */
    public static void check() {
        if (OBJECTION != null) {
            throw new UnsupportedOperationException(OBJECTION);
        }
    }

    private static @Nullable String findObjection() {
        Map<String, String> versions = new TreeMap<>();
        Set<String> lines = new HashSet<>();
        boolean tooOld = false;
        for (Map.Entry<String, String> jar : LANDMARKS.entrySet()) {
            Matcher version = NUMBER.matcher(versionOf(find(jar.getValue())));
            if (version.matches()) {
                versions.put(jar.getKey(), version.group());
                lines.add(version.group(1));
                tooOld |= version.group(1).equals("4.0")
                        || Integer.parseInt(version.group(2)) < OLDEST_PATCH.getOrDefault(version.group(1), 0);
            }
        }
        return tooOld || lines.size() > 1
                ? "asyncio needs Netty 4.2.2 or later, or 4.1.100 or later, and no mix of the two. This app has "
                        + versions + ". Import io.netty:netty-bom to give all of Netty one version"
                : null;
    }

    /** False where that is not known. */
    static boolean isAtLeast42(int patch) {
        Matcher version = NUMBER.matcher(versionOf(EventLoop.class));
        return version.matches() && version.group(1).equals("4.2") && Integer.parseInt(version.group(2)) >= patch;
    }

    /** Empty where it is not known, as in a merged jar, whose manifest is the app's. */
    private static String versionOf(@Nullable Class<?> landmark) {
        Package manifest = landmark == null ? null : landmark.getPackage();
        return manifest != null
                        && String.valueOf(manifest.getImplementationTitle()).startsWith("Netty/")
                ? String.valueOf(manifest.getImplementationVersion())
                : "";
    }

    /** Whether {@code loop} takes handles of the named type. That holds for a wrapped handler too. Only on 4.2. */
    public static boolean takes(EventLoop loop, String handleType) {
        return Handles.takes(loop, handleType);
    }

    private static final class Handles {
        static boolean takes(EventLoop loop, String handleType) {
            Class<?> type = find(handleType);
            return type != null && loop instanceof IoEventLoop io && io.isCompatible(type.asSubclass(IoHandle.class));
        }
    }

    /** Finds one of Netty's classes, without initialising it. */
    public static @Nullable Class<?> find(String name) {
        try {
            return Class.forName(name, false, EventLoop.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
