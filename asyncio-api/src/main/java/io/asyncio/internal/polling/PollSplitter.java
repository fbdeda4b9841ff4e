package io.asyncio.internal.polling;

/**
 * Tells when to begin a pass in the middle of a poll: once the tasks that it has woken have as much to get through as the
 * CPU's cache holds. The order is that of a poll to which the other sockets' input came a moment too late. Only the
 * sender could know better, so a loop that may talk to itself never splits a poll.
 */
public final class PollSplitter {
    private static final long CACHED_BYTES = 512 * 1024;

    /** About what a task's stack and its connection take of the cache. */
    private static final long BYTES_PER_TASK = 4096;

    private boolean mayTalkToItself;
    private boolean splits;
    private long waiting;

    /** The loop has a socket whose other end may be its own. */
    public void noteLocalPeer() {
        mayTalkToItself = true;
    }

    /** Input of {@code bytes} has made work for the next pass. */
    public void noteWoken(long bytes) {
        waiting += bytes + BYTES_PER_TASK;
    }

    /** Work that is ready without any input would get a turn at each split, and so slow the sockets down. */
    public void pollBegins(boolean workIsReady) {
        splits = !mayTalkToItself && !workIsReady;
        waiting = 0;
    }

    public void pollEnded() {
        splits = false;
    }

    public boolean isDue() {
        return splits && waiting >= CACHED_BYTES;
    }

    /** True at most once, until the rest of the poll {@linkplain #pollBegins begins}. */
    public boolean takeSplit() {
        boolean due = isDue();
        splits &= !due;
        return due;
    }
}
