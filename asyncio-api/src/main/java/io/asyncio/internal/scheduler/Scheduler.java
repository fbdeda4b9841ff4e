package io.asyncio.internal.scheduler;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.ledger.OutsideWork;
import io.asyncio.internal.ledger.Resources;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.polling.PollPacer;
import io.asyncio.internal.polling.PollSplitter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a loop runs next.
 *
 * <p>A pass has CPython's order: the jobs that were ready when it began, then I/O, then the timers that were due when
 * it began. What a pass adds waits for the next one. If the ready jobs leave nothing to do, the same pass goes on to
 * wait for I/O and timers; no program can tell that from a new pass, and it saves a system call.
 */
public final class Scheduler {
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
    private final LoopState state;
    private final Baton baton;
    private final OutsideWork outsideWork = new OutsideWork();

    private boolean turning;
    private boolean stopping;
    private long pass;

    /** After a wait, timers with a lower serial than this may run in the same pass. 0 if there was no wait. */
    private long serialAtWait;

    private volatile @Nullable Throwable ruin;

    @SuppressWarnings("NullAway.Init") // Set by the loop's constructor, before any other call.
    private Owner owner;

    public Scheduler(Driver driver, Clock clock) {
        this.driver = driver;
        this.clock = clock;
        this.state = new LoopState(this, driver instanceof OwnedDriver);
        this.baton = new Baton(this, driver);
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
        return !state.isOver() && baton.isHeldHere() && (baton.nesting() > 0 || driver.hasThreadToItself());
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

    public LoopState state() {
        return state;
    }

    public Baton baton() {
        return baton;
    }

    public OutsideWork outsideWork() {
        return outsideWork;
    }

    public long now() {
        return clock.now();
    }

    // Life

    public void start() {
        driver.start(this);
        Loops.add(this);
    }

    /** Drops whatever has not run. */
    public void endClose() {
        state.endClose();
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

    // Who may call

    /** Whether the caller may change the loop's objects: it holds the baton, or the loop is not running. */
    public boolean isUsableHere() {
        return baton.isHeldHere() || state.isAtRest();
    }

    /** Throws unless {@link #isUsableHere}. {@code what} names the call for the message. */
    public void checkThread(String what) {
        if (!baton.isHeldHere()) {
            checkNotRunning(what);
        }
    }

    private void checkNotRunning(String what) {
        if (!isUsableHere()) {
            throw new IllegalStateException(what + " was called on " + Thread.currentThread() + ", outside " + this
                    + ". From another thread or loop, use loop.callSoonThreadsafe(() -> ...)");
        }
        // Keeps the order of a caller that mixes callSoon with callSoonThreadsafe between runs.
        if (state.isIdle()) {
            inbox.moveTo(ready);
        }
    }

    /** Runs {@code job} on the loop's thread before returning, with no pass between. The caller passed checkThread. */
    public void onLoop(Runnable job) {
        pacer.noteIo();
        TaskThread task = baton.runningTask();
        if (task != null) {
            task.runOnLoop(job);
        } else if (!driver.isLoopThread() && driver instanceof OwnedDriver owned) {
            state.checkOpen();
            owned.call(job);
        } else {
            job.run();
        }
    }

    /** Whether a callback may start now: the loop runs, and no other callback or task is part-way. */
    public boolean isBetweenCallbacks() {
        return baton.nesting() == 0 && state.isRunning();
    }

    // Adding work

    public void enqueue(Job job) {
        if (state.isOver()) {
            job.dropped();
            return;
        }
        ready.add(job);
        workAdded();
    }

    /** Enqueues from any thread. Returns false, and does nothing, if the loop is closed. */
    public boolean submit(Job job) {
        if (baton.isHeldHere() && !state.isOver()) {
            enqueue(job);
            return true;
        }
        Inbox.Receipt receipt = state.isClosed() ? Inbox.Receipt.REFUSED : inbox.add(job);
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
        if (baton.isHeldHere()) {
            work.run();
        } else if (!state.runIfAtRest(work)) {
            submit(Job.of(work));
        }
    }

    /** From any thread: runs {@code job} now if the caller holds the baton, or is {@code user} and the loop is idle. */
    public void runSoonest(Job job, Thread user) {
        try {
            if (baton.isHeldHere()) {
                job.run();
                return;
            }
            if (Thread.currentThread() == user && state.runIfAtRest(job::run)) {
                return;
            }
        } catch (OutOfMemoryError shortage) {
            // Its turn may find memory again.
        }
        submit(job);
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
            baton.beginStep();
            job.run();
        } catch (Throwable failure) {
            failed(job, failure);
        } finally {
            baton.endStep();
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
