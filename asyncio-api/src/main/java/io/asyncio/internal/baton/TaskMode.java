package io.asyncio.internal.baton;

import io.asyncio.internal.jvm.Mounting;
import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.OwnedDriver;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What kind of thread a task is. The order of events is the same in each. */
public enum TaskMode {
    /** A virtual thread that runs right on the loop's thread. */
    MOUNTED,
    /** A virtual thread on the JDK's scheduler. */
    VIRTUAL,
    /** A platform thread. */
    PLATFORM;

    private static final String PROPERTY = "io.asyncio.taskMode";
    private static final AtomicBoolean ADVISED = new AtomicBoolean();

    private static final String WANTED = System.getProperty(PROPERTY, "");

    /** The fastest that this JVM allows, unless the system property asks for another. */
    public static final TaskMode CURRENT = choose(WANTED);

    private static TaskMode choose(String wanted) {
        for (TaskMode mode : values()) {
            String obstacle = mode.obstacle();
            if (wanted.isEmpty() ? obstacle == null : mode.toString().equals(wanted)) {
                if (obstacle != null) {
                    throw new IllegalStateException("-D" + PROPERTY + "=" + wanted + " needs " + obstacle);
                }
                return mode;
            }
        }
        throw new IllegalArgumentException(
                "-D" + PROPERTY + "=" + wanted + " is not a task mode; use mounted, virtual or platform");
    }

    private @Nullable String obstacle() {
        return switch (this) {
            case MOUNTED -> Mounting.isAvailable() ? null : whatMountingNeeds();
            case VIRTUAL -> VirtualThreads.AVAILABLE ? null : "JDK 21 or later";
            case PLATFORM -> null;
        };
    }

    public static String whatMountingNeeds() {
        Module module = TaskMode.class.getModule();
        String flag = "--add-opens java.base/java.lang=" + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
        return VirtualThreads.AVAILABLE ? "the JVM flag " + flag : "JDK 21 or later and " + flag;
    }

    /** From JDK 24 a selector frees its carrier, and two virtual threads switch faster than a mixed pair. */
    boolean wantsVirtualLoop() {
        return this == VIRTUAL && Runtime.version().feature() >= 24;
    }

    /** The mode of most of this loop's tasks. */
    public static TaskMode on(Scheduler scheduler) {
        return CURRENT == MOUNTED && scheduler.driver().hasThreadToItself() ? MOUNTED : unmountedOn(scheduler);
    }

    /** A host's thread must not wait for a carrier, which any other code in the JVM can keep. */
    static TaskMode unmountedOn(Scheduler scheduler) {
        boolean mayWait = scheduler.driver() instanceof OwnedDriver || WANTED.equals("virtual");
        return CURRENT != PLATFORM && mayWait ? VIRTUAL : PLATFORM;
    }

    /** Says once what would make tasks faster, unless they are at their fastest or the mode was asked for. */
    public static void advise(Scheduler scheduler) {
        if (CURRENT != MOUNTED && WANTED.isEmpty() && !ADVISED.getAndSet(true)) {
            Log.info("Tasks run on " + on(scheduler) + " threads; they switch several times faster with "
                    + whatMountingNeeds());
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
