package io.asyncio.internal.scheduler;

/** Whether a loop is idle, running or closed. Thread-safe. */
public final class LoopState {
    private enum Stage {
        IDLE,
        RUNNING,
        CLOSING,
        CLOSED
    }

    private final Object loop;

    /** If not, it runs from its start until it is closed, as a host's does. */
    private final boolean hasRuns;

    private volatile Stage stage;

    /** {@code loop} is its name in messages. */
    LoopState(Object loop, boolean hasRuns) {
        this.loop = loop;
        this.hasRuns = hasRuns;
        this.stage = hasRuns ? Stage.IDLE : Stage.RUNNING;
    }

    boolean isIdle() {
        return stage == Stage.IDLE;
    }

    public boolean isRunning() {
        return stage == Stage.RUNNING;
    }

    /** True from the moment that closing begins. */
    public boolean isClosed() {
        return stage.compareTo(Stage.CLOSING) >= 0;
    }

    /** True once closing is over. */
    boolean isOver() {
        return stage == Stage.CLOSED;
    }

    /** Whether none of its code runs. */
    boolean isAtRest() {
        return isIdle() || isOver();
    }

    /** Throws from the moment that closing begins: for what would start something that nobody is left to end. */
    public void checkNotClosing() {
        if (isClosed()) {
            throw closedError();
        }
    }

    /** Throws once closing is over. Until then unwinding code may still schedule, to no effect. */
    public void checkOpen() {
        if (isOver()) {
            throw closedError();
        }
    }

    public IllegalStateException closedError() {
        return new IllegalStateException(loop + " is closed; make a new one with Asyncio.newEventLoop or Asyncio.run");
    }

    /** Claims an idle loop for a run, after {@code preparation}, with no other thread between. */
    public synchronized void beginRun(Runnable preparation) {
        if (!isIdle()) {
            throw isClosed() ? closedError() : new IllegalStateException(loop + " is already running");
        }
        preparation.run();
        stage = Stage.RUNNING;
    }

    public void endRun() {
        stage = Stage.IDLE;
    }

    /** Under the lock with which a run begins, so that none can begin half-way through {@code work}. */
    synchronized boolean runIfAtRest(Runnable work) {
        boolean atRest = isAtRest();
        if (atRest) {
            work.run();
        }
        return atRest;
    }

    /** Returns false if another caller was first. */
    public synchronized boolean beginClose() {
        if (isClosed()) {
            return false;
        }
        if (isRunning() && hasRuns) {
            throw new IllegalStateException("Cannot close " + loop + " while it runs; stop it and let the run return");
        }
        stage = Stage.CLOSING;
        return true;
    }

    void endClose() {
        stage = Stage.CLOSED;
    }
}
