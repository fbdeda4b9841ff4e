package io.asyncio.internal.os;

import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Log;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The process's signals. Each goes to all who listen, and when the last stops, what handled it before is put back.
 *
 * <p>The JDK's only way is {@code sun.misc.Signal}. It is called by reflection because naming it draws a compiler
 * warning that cannot be suppressed.
 */
public final class OsSignals {
    /** The JVM takes these from the program without refusing them, and crashes later. */
    private static final Set<String> FATAL_TO_THE_JVM = Set.of("BUS", "USR2");

    /** The JVM leaves these ignored if they were when it started. */
    private static final Set<String> SHUTDOWN_SIGNALS = Set.of("HUP", "INT", "TERM");

    private record Taken(Object signal, Object earlierHandler, Map<Object, Runnable> listeners) {}

    private static final Map<Integer, Taken> TAKEN = new HashMap<>();

    private OsSignals() {}

    /** The name without its {@code SIG}. */
    public static String shortName(String name) {
        return name.startsWith("SIG") ? name.substring(3) : name;
    }

    /** Throws {@link IllegalArgumentException} if this system has no such signal. */
    public static int numberOf(String name) {
        Object signal = signalNamed(name);
        return reflectively(() -> (Integer) signalType().getMethod("getNumber").invoke(signal));
    }

    /** Runs {@code listener} on a thread of the JVM's for each signal. It replaces the last that {@code owner} gave. */
    public static synchronized void listen(String name, Object owner, Runnable listener) {
        int number = numberOf(name);
        Taken taken = TAKEN.get(number);
        if (taken != null) {
            taken.listeners.put(owner, listener);
        } else {
            TAKEN.put(number, take(shortName(name), new ConcurrentHashMap<>(Map.of(owner, listener))));
        }
    }

    public static synchronized void stopListening(int number, Object owner) {
        Taken taken = TAKEN.get(number);
        if (taken != null && taken.listeners.remove(owner) != null && taken.listeners.isEmpty()) {
            TAKEN.remove(number);
            swapHandler(taken.signal, taken.earlierHandler);
        }
    }

    private static Taken take(String name, Map<Object, Runnable> listeners) {
        String refusal = "SIG" + name + " cannot have a handler: the system or the JVM keeps it for itself."
                + " SIGINT and SIGTERM can, and on Unix so can SIGHUP, SIGUSR1, SIGWINCH and others";
        if (FATAL_TO_THE_JVM.contains(name)) {
            throw new IllegalArgumentException(refusal);
        }
        Object signal = signalNamed(name);
        Object earlier;
        try {
            earlier = swapHandler(signal, handlerFor(listeners));
        } catch (IllegalArgumentException reserved) {
            throw new IllegalArgumentException(refusal, reserved);
        }
        Object ignore = reflectively(() -> handlerType().getField("SIG_IGN").get(null));
        if (SHUTDOWN_SIGNALS.contains(name) && ignore.equals(earlier)) {
            Log.warn(
                    "The handler for SIG" + name + " will never run: the JVM was started with that signal ignored,"
                            + " as by nohup or a script's &, and keeps it so",
                    null);
        }
        return new Taken(signal, earlier, listeners);
    }

    private static Object signalNamed(String name) {
        try {
            return reflectively(() -> signalType().getConstructor(String.class).newInstance(shortName(name)));
        } catch (IllegalArgumentException unknown) {
            throw new IllegalArgumentException(
                    "This system has no signal '" + name + "'; give a name such as \"SIGTERM\" or \"INT\"", unknown);
        }
    }

    private static Object handlerFor(Map<Object, Runnable> listeners) {
        Class<?>[] types = {reflectively(OsSignals::handlerType)};
        Runnable tellAll = () -> List.copyOf(listeners.values()).forEach(Runnable::run);
        return Proxy.newProxyInstance(OsSignals.class.getClassLoader(), types, (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.invoke(tellAll, arguments);
            }
            tellAll.run();
            return null;
        });
    }

    private static Object swapHandler(Object signal, Object handler) {
        return reflectively(() ->
                signalType().getMethod("handle", signalType(), handlerType()).invoke(null, signal, handler));
    }

    private static Class<?> signalType() throws ClassNotFoundException {
        return Class.forName("sun.misc.Signal");
    }

    private static Class<?> handlerType() throws ClassNotFoundException {
        return Class.forName("sun.misc.SignalHandler");
    }

    private interface Reflective<T> {
        T get() throws ReflectiveOperationException;
    }

    private static <T> T reflectively(Reflective<T> work) {
        try {
            return work.get();
        } catch (InvocationTargetException thrown) {
            throw Failures.rethrow(thrown.getTargetException());
        } catch (ReflectiveOperationException missing) {
            throw new UnsupportedOperationException(
                    "Signals need the module jdk.unsupported; add it to this Java runtime", missing);
        }
    }
}
