package io.asyncio.internal.scheduler;

import io.asyncio.internal.ambient.Ambient;
import io.asyncio.internal.log.StepTimer;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The right to run a loop's code: who holds it, how deep in callbacks, and in which context. */
public final class Baton {
    /** Counts the starts and ends of jobs and callbacks, so it is odd while one runs. The watchdog samples it. */
    public final AtomicLong steps = new AtomicLong();

    private final Driver driver;
    private final StepTimer stepTimer;
    private final ArrayDeque<Ambient.Scope> ambientScopes = new ArrayDeque<>();
    private Variables variables = new Variables();
    private int depth;
    private @Nullable Thread loopThread;

    /** The task that holds it. */
    @Nullable
    TaskThread current;

    /** The serial of the last {@link AwaitGuard}. */
    int guards;

    /** {@code loop} is its name in messages. */
    Baton(Object loop, Driver driver) {
        this.driver = driver;
        this.stepTimer = new StepTimer(loop);
    }

    public StepTimer stepTimer() {
        return stepTimer;
    }

    /** May be called from any thread: a stale read of {@code current} cannot name the caller. */
    public boolean isHeldHere() {
        TaskThread task = current;
        return task != null ? task.thread() == Thread.currentThread() : driver.isLoopThread();
    }

    /** How many callbacks and tasks are part-way, one inside another, on the stack of the loop's thread. */
    public int nesting() {
        return depth;
    }

    /** Starts a callback on the loop's thread. Pass the result to {@link #exit}, in a finally block. */
    public Variables enter(Variables callbackVariables) {
        if (Ambient.isCarried()) {
            ambientScopes.push(callbackVariables.restoreAmbient());
        }
        beginStep();
        return swapVariables(callbackVariables);
    }

    public void exit(Variables previous) {
        swapVariables(previous);
        endStep();
        if (Ambient.isCarried()) {
            ambientScopes.pop().close();
        }
    }

    void beginStep() {
        if (depth++ == 0) {
            if (loopThread != Thread.currentThread()) {
                loopThread = Thread.currentThread();
            }
            steps.setOpaque(steps.getPlain() + 1);
            stepTimer.begin();
        }
    }

    void endStep() {
        if (--depth == 0) {
            steps.setOpaque(steps.getPlain() + 1);
            stepTimer.end();
        }
    }

    /** A best guess, for diagnosis from another thread. */
    public @Nullable TaskThread runningTask() {
        return current;
    }

    /** A best guess, too. A host's is null before the first step. */
    public @Nullable Thread loopThread() {
        return driver instanceof OwnedDriver owned ? owned.thread() : loopThread;
    }

    /** A best guess, too. */
    public @Nullable Thread holder() {
        TaskThread task = current;
        return task != null ? task.thread() : loopThread;
    }

    Variables variables() {
        TaskThread task = current;
        return task != null ? task.variables : variables;
    }

    /** A copy of the caller's context variables. May be called from any thread. */
    public Variables copyVariables() {
        return (isHeldHere() ? variables() : Variables.current()).capture();
    }

    Variables swapVariables(Variables next) {
        Variables previous = variables();
        if (current != null) {
            current.variables = next;
        } else {
            variables = next;
        }
        return previous;
    }
}
