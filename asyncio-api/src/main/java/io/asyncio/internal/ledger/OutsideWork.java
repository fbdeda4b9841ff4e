package io.asyncio.internal.ledger;

/** Counts what a loop is waiting for that takes real time, whatever its clock says. */
public final class OutsideWork {
    private int jobs;
    private int waits;

    /** Work that other threads do for the loop. A virtual clock does not jump past it. */
    public void countJobs(int change) {
        jobs += change;
    }

    public boolean hasJobs() {
        return jobs > 0;
    }

    /** Waits for a child process, a pipe or a raw socket. A virtual clock follows real time during them. */
    public void countWaits(int change) {
        waits += change;
    }

    public boolean hasWaits() {
        return waits > 0;
    }
}
