package io.asyncio.internal.scheduler;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.ambient.Ambient;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.log.StepTimer;
import io.asyncio.internal.polling.PollPacer;
import io.asyncio.internal.polling.PollSplitter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a loop runs next, and who holds its baton.
 *
 * <p>A pass has CPython's order: the jobs that were ready when it began, then I/O, then the timers that were due when
 * it began. What a pass adds waits for the next one. If the ready jobs leave nothing to do, the same pass goes on to
 * wait for I/O and timers; no program can tell that from a new pass, and it saves a system call.
 */
public final class Scheduler {
    private enum State {
        IDLE,
        RUNNING,
        CLOSING,
        CLOSED
    }

    private static final ThreadLocal<@Nullable Scheduler> LAST_SEEN = new ThreadLocal<>();

    private final Driver driver;
    private final Clock clock;
    private final JobQueue ready = new JobQueue();
    private final JobQueue due = new JobQueue();
    private final JobQueue endOfPass = new JobQueue();
    private final TimerHeap timers = new TimerHeap();
    private final Inbox inbox = new Inbox();
    private final Shortage shortage = new Shortage();
    private final Resources resources = new Resources();
    private final UnretrievedFailures unretrieved = new UnretrievedFailures(this);
    private final Map<Class<?>, Object> locals = new HashMap<>();
    private final Gauges gauges = new Gauges();
    private final PollPacer pacer = new PollPacer();
    private final PollSplitter splitter = new PollSplitter();
    private final StepTimer stepTimer = new StepTimer(this);

    /** Counts the starts and ends of jobs and callbacks, so it is odd while one runs. The watchdog samples it. */
    public final AtomicLong steps = new AtomicLong();

    private volatile State state;
    private Variables variables = new Variables();
    private final ArrayDeque<Ambient.Scope> ambientScopes = new ArrayDeque<>();
    private boolean turning;
    private boolean stopping;
    private int depth;
    private long pass;
    private int executorJobs;
    private int outsideWaits;

    /** After a wait, timers with a lower serial than this may run in the same pass. 0 if there was no wait. */
    private long serialAtWait;

    /** The task that holds the baton. */
    @Nullable
    TaskThread current;

    /** The serial of the last {@link AwaitGuard}. */
    int guards;

    private @Nullable Thread loopThread;
    private volatile @Nullable Throwable ruin;

    @SuppressWarnings("NullAway.Init") // Set by the loop's constructor, before any other call.
    private Owner owner;

    public Scheduler(Driver driver, Clock clock) {
        this.driver = driver;
        this.clock = clock;
        this.state = driver instanceof OwnedDriver ? State.IDLE : State.RUNNING;
    }

    /** The scheduler whose task or callback is calling, if any. */
    public static @Nullable Scheduler running() {
        TaskThread task = TaskThread.marked();
        if (task != null) {
            return task.scheduler;
        }
        Scheduler seen = LAST_SEEN.get();
        if (seen != null && seen.runsHere()) {
            return seen;
        }
        Scheduler found = Loops.find(Scheduler::runsHere);
        if (found != null) {
            LAST_SEEN.set(found);
        }
        return found;
    }

    private boolean runsHere() {
        return state != State.CLOSED && isHeldHere() && (depth > 0 || driver.hasThreadToItself());
    }

    public void belongTo(Owner loop) {
        owner = loop;
    }

    public Owner owner() {
        return owner;
    }

    public void report(String message, Throwable failure) {
        try {
            owner.report(message, failure, null, null);
        } catch (OutOfMemoryError shortage) {
            Log.missed(failure);
        }
    }

    /** This loop's one object of {@code type}, which {@code maker} makes at the first call. */
    public <T> T local(Class<T> type, Function<Scheduler, T> maker) {
        return type.cast(locals.computeIfAbsent(type, absent -> maker.apply(this)));
    }

    /** The loop's name. */
    @Override
    public String toString() {
        return String.valueOf(owner);
    }

    public Driver driver() {
        return driver;
    }

    public Resources resources() {
        return resources;
    }

    public UnretrievedFailures unretrieved() {
        return unretrieved;
    }

    public Gauges gauges() {
        return gauges;
    }

    public PollPacer pacer() {
        return pacer;
    }

    public PollSplitter splitter() {
        return splitter;
    }

    public StepTimer stepTimer() {
        return stepTimer;
    }

    public long now() {
        return clock.now();
    }

    // Life

    public void start() {
        driver.start(this);
        Loops.add(this);
    }

    public boolean isRunning() {
        return state == State.RUNNING;
    }

    /** True from the moment that closing begins. */
    public boolean isClosed() {
        return state.compareTo(State.CLOSING) >= 0;
    }

    /** Throws from the moment that closing begins: for what would start something that nobody is left to end. */
    public void checkNotClosing() {
        if (isClosed()) {
            throw closedError();
        }
    }

    /** Throws once closing is over. Until then unwinding code may still schedule, to no effect. */
    public void checkOpen() {
        if (state == State.CLOSED) {
            throw closedError();
        }
    }

    public IllegalStateException closedError() {
        return new IllegalStateException(this + " is closed; make a new one with Asyncio.newEventLoop or Asyncio.run");
    }

    /** Claims an idle loop for a run, after {@code preparation}, with no other thread between. */
    public synchronized void beginRun(Runnable preparation) {
        if (state != State.IDLE) {
            throw isClosed() ? closedError() : new IllegalStateException(this + " is already running");
        }
        preparation.run();
        state = State.RUNNING;
    }

    public void endRun() {
        state = State.IDLE;
    }

    /** Returns false if another caller was first. May be called from any thread. */
    public synchronized boolean beginClose() {
        if (isClosed()) {
            return false;
        }
        if (isRunning() && driver instanceof OwnedDriver) {
            throw new IllegalStateException("Cannot close " + this + " while it runs; stop it and let the run return");
        }
        state = State.CLOSING;
        return true;
    }

    /** Drops whatever has not run. */
    public void endClose() {
        state = State.CLOSED;
        inbox.closeInto(ready);
        for (Job job;
                (job = ready.poll()) != null || (job = due.poll()) != null || (job = endOfPass.poll()) != null; ) {
            job.dropped();
        }
        timers.clear();
        LAST_SEEN.remove();
        Loops.remove(this);
    }

    public void stop() {
        stopping = true;
    }

    boolean takeStop() {
        boolean stop = stopping;
        stopping = false;
        return stop;
    }

    // The baton

    /** May be called from any thread: a stale read of {@code current} cannot name the caller. */
    public boolean isHeldHere() {
        TaskThread task = current;
        return task != null ? task.thread() == Thread.currentThread() : driver.isLoopThread();
    }

    /** Whether the caller may change the loop's objects: it holds the baton, or the loop is not running. */
    public boolean isUsableHere() {
        return isHeldHere() || state == State.IDLE || state == State.CLOSED;
    }

    /** Throws unless {@link #isUsableHere}. {@code what} names the call for the message. */
    public void checkThread(String what) {
        if (!isHeldHere()) {
            checkNotRunning(what);
        }
    }

    private void checkNotRunning(String what) {
        if (!isUsableHere()) {
            throw new IllegalStateException(what + " was called on " + Thread.currentThread() + ", outside " + this
                    + ". From another thread or loop, use loop.callSoonThreadsafe(() -> ...)");
        }
        // Keeps the order of a caller that mixes callSoon with callSoonThreadsafe between runs.
        if (state == State.IDLE) {
            inbox.moveTo(ready);
        }
    }

    /** Runs {@code job} on the loop's thread before returning, with no pass between. The caller passed checkThread. */
    public void onLoop(Runnable job) {
        pacer.noteIo();
        TaskThread task = current;
        if (task != null) {
            task.runOnLoop(job);
        } else if (!driver.isLoopThread() && driver instanceof OwnedDriver owned) {
            checkOpen();
            owned.call(job);
        } else {
            job.run();
        }
    }

    /** Whether a callback may start now: the loop runs, and no other callback or task is part-way. */
    public boolean isBetweenCallbacks() {
        return depth == 0 && isRunning();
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
    public @Nullable Thread batonHolder() {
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

    // Adding work

    public void enqueue(Job job) {
        if (state == State.CLOSED) {
            job.dropped();
            return;
        }
        ready.add(job);
        workAdded();
    }

    /** Enqueues from any thread. Returns false, and does nothing, if the loop is closed. */
    public boolean submit(Job job) {
        if (isHeldHere() && state != State.CLOSED) {
            enqueue(job);
            return true;
        }
        Inbox.Receipt receipt = isClosed() ? Inbox.Receipt.REFUSED : inbox.add(job);
        if (receipt == Inbox.Receipt.FIRST) {
            try {
                driver.wakeUp();
            } catch (OutOfMemoryError leftToTheWatchdog) {
                // The job is in, so its sender must not take it for lost.
            }
        }
        return receipt != Inbox.Receipt.REFUSED;
    }

    /** Submits {@code work}. If the loop closes before it has run, {@code otherwise} runs instead, on any thread. */
    public void submitOrElse(Runnable work, Runnable otherwise) {
        boolean submitted = submit(new Job() {
            @Override
            protected void run() {
                work.run();
            }

            @Override
            protected void dropped() {
                otherwise.run();
            }
        });
        if (!submitted) {
            otherwise.run();
        }
    }

    /** Runs {@code work} now if the caller may use the loop, or else submits it. May be called from any thread. */
    public void runOrSubmit(Runnable work) {
        if (isHeldHere()) {
            work.run();
        } else if (!runIfIdle(work)) {
            submit(Job.of(work));
        }
    }

    /** From any thread: runs {@code job} now if the caller holds the baton, or is {@code user} and the loop is idle. */
    public void runSoonest(Job job, Thread user) {
        try {
            if (isHeldHere()) {
                job.run();
                return;
            }
            if (Thread.currentThread() == user && runIfIdle(job::run)) {
                return;
            }
        } catch (OutOfMemoryError shortage) {
            // Its turn may find memory again.
        }
        submit(job);
    }

    /** Under the lock with which a run begins, so that none can begin half-way through {@code work}. */
    private synchronized boolean runIfIdle(Runnable work) {
        boolean idle = isUsableHere();
        if (idle) {
            work.run();
        }
        return idle;
    }

    /** Runs {@code work} in the next pass. */
    public void soon(Runnable work) {
        enqueue(new Job() {
            @Override
            protected void run() {
                pacer.noteIo();
                work.run();
            }
        });
    }

    /** As {@link #soon}, and not before the poll that may be under way has returned. */
    public void afterPoll(Runnable work) {
        splitter.pollEnded();
        soon(work);
    }

    /** Runs {@code work} after {@code delay}, unless the result is {@linkplain #cancel cancelled}. */
    public Timer after(Duration delay, Runnable work) {
        Timer timer = new Timer(Clock.plus(now(), delay)) {
            @Override
            protected void run() {
                pacer.noteIo();
                work.run();
            }
        };
        schedule(timer);
        return timer;
    }

    /** From a job: runs {@code work} and then the jobs that it enqueued, so that nothing comes between them. */
    public void runWithFollowers(Runnable work) {
        runAll(ready.takeAddedBy(work));
    }

    public void schedule(Timer timer) {
        timers.add(timer);
        workAdded();
    }

    public void cancel(@Nullable Timer timer) {
        if (timer != null) {
            timer.skip();
            timers.remove(timer);
        }
    }

    /** Runs {@code work} on the loop's thread, after the current batch of jobs or of I/O. */
    public void atEndOfPass(Job work) {
        pacer.noteIo();
        endOfPass.add(work);
        workAdded();
    }

    private void workAdded() {
        if (!turning) {
            try {
                driver.workAdded();
            } catch (OutOfMemoryError leftToTheWatchdog) {
                // The caller may be half-way through waking several tasks.
            }
        }
    }

    /** Counts work that other threads do for this loop; a virtual clock does not jump past it. */
    public void countExecutorJobs(int change) {
        executorJobs += change;
    }

    public int executorJobs() {
        return executorJobs;
    }

    /** Counts waits for a child process, a pipe or a raw socket; a virtual clock follows real time during them. */
    public void countOutsideWaits(int change) {
        outsideWaits += change;
    }

    public int outsideWaits() {
        return outsideWaits;
    }

    public int readyCount() {
        return ready.size();
    }

    public int timerCount() {
        return timers.size();
    }

    /** Differs from one pass to the next. */
    public long pass() {
        return pass;
    }

    // Turning

    public boolean isTurning() {
        return turning;
    }

    public void runReady() {
        turning = true;
        pass++;
        inbox.moveTo(ready);
        try {
            collectDue(Long.MAX_VALUE);
            for (int left = ready.size(); left > 0; left--) {
                run(requireNonNull(ready.poll()));
            }
        } finally {
            finishBatch();
        }
    }

    /** How long the poll that follows {@link #runReady} may wait: 0 for not at all, or {@link Clock#NEVER}. */
    public long pollNanos() {
        if (stopping || hasWork()) {
            return 0;
        }
        serialAtWait = timers.nextSerial();
        Timer first = timers.first();
        return clock.idleUntil(first == null ? Clock.NEVER : first.deadline);
    }

    /** After {@link #runReady}: whether to go on without a poll, since work is ready and no I/O is expected. */
    public boolean skipsPoll() {
        // A timer that is due must not overtake input that came before it.
        return pacer.skips() && hasWork() && due.isEmpty() && !stopping && ruin == null;
    }

    /** From a poll, between two sockets and with no code but the library's part-way: perhaps runs the next pass. */
    public void splitPollIfDue() {
        if (!splitter.isDue() || !isBetweenCallbacks()) {
            return;
        }
        finishBatch();
        // Only now, since the batch's last callbacks may have asked for the poll to end first.
        if (splitter.takeSplit() && !isTimerDue() && !stopping && ruin == null) {
            // Timers that fall due from here on belong to a later pass than this one.
            serialAtWait = 0;
            runReady();
            splitter.pollBegins(hasWork());
        }
    }

    /** Whether anything could run without waiting. */
    public boolean hasWork() {
        return !ready.isEmpty() || !due.isEmpty() || !inbox.isEmpty();
    }

    /** A best guess, from another thread: whether a pass would have anything to do. */
    public boolean isPassDue() {
        return hasWork() || !endOfPass.isEmpty() || isTimerDue();
    }

    public boolean isTimerDue() {
        Timer first = timers.first();
        return !due.isEmpty() || (first != null && first.deadline <= now());
    }

    public void runTimers() {
        turning = true;
        try {
            collectDue(serialAtWait);
            serialAtWait = 0;
            runAll(due);
        } finally {
            finishBatch();
        }
    }

    private void collectDue(long belowSerial) {
        if (belowSerial == 0 || timers.size() == 0) {
            return;
        }
        long now = clock.now();
        for (Timer first; (first = timers.first()) != null && first.deadline <= now && first.serial < belowSerial; ) {
            timers.remove(first);
            due.add(first);
        }
    }

    private void runAll(JobQueue jobs) {
        for (Job job; (job = jobs.poll()) != null; ) {
            run(job);
        }
    }

    private void run(Job job) {
        if (job.isCancelled()) {
            return;
        }
        try {
            beginStep();
            job.run();
        } catch (Throwable failure) {
            failed(job, failure);
        } finally {
            endStep();
        }
    }

    void finishBatch() {
        runOutsideSteps(endOfPass);
        turning = false;
    }

    /** For jobs that may begin callbacks of their own. */
    public void runOutsideSteps(JobQueue jobs) {
        for (Job job; (job = jobs.poll()) != null; ) {
            try {
                job.run();
            } catch (Throwable failure) {
                failed(job, failure);
            }
        }
    }

    /** Deals with what {@code job} threw, also if it was run outside its turn. */
    public void failed(Job job, Throwable failure) {
        if (!Shortage.isCauseOf(failure)) {
            report("A job of the loop failed", failure);
        } else if (job.isRepeatable() && !shortage.hasLastedTooLong()) {
            enqueue(job);
        } else {
            ruin(failure);
        }
    }

    /** Its own work has broken off, and tasks could wait for that for ever. The driver ends it after this pass. */
    public void ruin(Throwable cause) {
        if (ruin == null) {
            ruin = cause;
            workAdded();
        }
    }

    public @Nullable Throwable causeOfRuin() {
        return ruin;
    }
}
