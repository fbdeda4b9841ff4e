package io.asyncio.internal.log;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells a user's stack frames from those of the JDK, Netty and this library. */
public final class Frames {
    private static final String[] PLATFORMS = {"java.", "javax.", "jdk.", "sun.", "io.netty."};

    /** Not all that lies under {@code io.asyncio}, where the examples and the tests are users. */
    private static final Pattern LIBRARYS = Pattern.compile(
            "io\\.asyncio\\.(((netty\\.)?internal\\.\\w+|net|netty|process|streams|sync|testing)\\.)?[A-Z][^.]*");

    /** The names that have matched, since a match costs more than working out the frame did. */
    private static final Set<String> LIBRARYS_CLASSES = ConcurrentHashMap.newKeySet();

    private Frames() {}

    public static boolean isUsers(StackTraceElement frame) {
        return isUsers(frame.getClassName());
    }

    public static boolean isUsers(String className) {
        for (String prefix : PLATFORMS) {
            if (className.startsWith(prefix)) {
                return false;
            }
        }
        return !isLibrarys(className);
    }

    public static boolean isLibrarys(StackTraceElement frame) {
        return isLibrarys(frame.getClassName());
    }

    private static boolean isLibrarys(String className) {
        if (LIBRARYS_CLASSES.contains(className)) {
            return true;
        }
        boolean matches = LIBRARYS.matcher(className).matches();
        if (matches) {
            LIBRARYS_CLASSES.add(className);
        }
        return matches;
    }

    /** The user's line from which the caller was reached, if there is one. */
    public static @Nullable StackTraceElement usersLine() {
        return firstOfUser(new Throwable().getStackTrace()).orElse(null);
    }

    /** {@code Class.method}. */
    public static String shortName(StackTraceElement frame) {
        return frame.getClassName().substring(frame.getClassName().lastIndexOf('.') + 1) + "." + frame.getMethodName();
    }

    /** From the user's innermost frame to the end. */
    public static StackTraceElement[] ofUser(StackTraceElement[] stack) {
        return Arrays.stream(stack).dropWhile(frame -> !isUsers(frame)).toArray(StackTraceElement[]::new);
    }

    /** Without the library's frames at the top, if the user's follow them. */
    public static StackTraceElement[] belowLibrarys(StackTraceElement[] stack) {
        int skipped = 0;
        while (skipped < stack.length && isLibrarys(stack[skipped])) {
            skipped++;
        }
        return skipped > 0 && skipped < stack.length && isUsers(stack[skipped])
                ? Arrays.copyOfRange(stack, skipped, stack.length)
                : stack;
    }

    public static Optional<StackTraceElement> firstOfUser(StackTraceElement[] stack) {
        return Arrays.stream(stack).filter(Frames::isUsers).findFirst();
    }

    /** From the library's method that the user called, down to the user's outermost frame. All, if none is a user's. */
    public static List<StackTraceElement> ofInterest(List<StackTraceElement> stack) {
        int[] users = IntStream.range(0, stack.size())
                .filter(i -> isUsers(stack.get(i)))
                .toArray();
        return users.length == 0 ? stack : stack.subList(Math.max(0, users[0] - 1), users[users.length - 1] + 1);
    }

    /** Whether the thread is inside {@code System.exit}, from which it will not return. */
    public static boolean isExiting(StackTraceElement[] stack) {
        return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().equals("java.lang.Shutdown"));
    }
}
