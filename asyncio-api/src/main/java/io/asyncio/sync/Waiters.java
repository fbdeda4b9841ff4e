package io.asyncio.sync;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import org.jspecify.annotations.Nullable;

/** A line of waiting tasks. Joining it, leaving it and waking its head each take constant time. */
final class Waiters {
    private @Nullable Ticket first;
    private @Nullable Ticket last;

    /** The tickets in the line that are not cancelled. */
    private int live;

    /** A place in the line: the future that one task awaits. */
    final class Ticket extends Future<Boolean> {
        private @Nullable Ticket ahead;
        private @Nullable Ticket behind;
        private boolean inLine = true;

        private Ticket() {
            super(Asyncio.getRunningLoop());
        }

        @Override
        public boolean cancel(@Nullable String message) {
            boolean cancelled = super.cancel(message);
            if (cancelled && inLine) {
                live--;
            }
            return cancelled;
        }

        /** Whether it was woken, though its task may have been cancelled since. */
        boolean wasWoken() {
            return isDone() && !isCancelled();
        }
    }

    Ticket add() {
        Ticket ticket = new Ticket();
        ticket.ahead = last;
        if (last == null) {
            first = ticket;
        } else {
            last.behind = ticket;
        }
        last = ticket;
        live++;
        return ticket;
    }

    /** Suspends until {@code ticket} is woken, and takes it out of the line however that ends. */
    void await(Ticket ticket) {
        try {
            ticket.join();
        } finally {
            remove(ticket);
        }
    }

    /** Whether any ticket is not cancelled. */
    boolean hasLive() {
        return live > 0;
    }

    /** Wakes the head, unless it is woken or cancelled already, and leaves it in the line. */
    void wakeHead() {
        if (first != null) {
            first.trySetResult(true);
        }
    }

    /** Takes tickets off the line up to the first that is still waiting, and wakes that. False if there is none. */
    boolean wakeNext() {
        for (Ticket ticket; (ticket = first) != null; ) {
            remove(ticket);
            if (ticket.trySetResult(true)) {
                return true;
            }
        }
        return false;
    }

    void wake(int count) {
        int woken = 0;
        while (woken < count && wakeNext()) {
            woken++;
        }
    }

    void wakeAll() {
        wake(Integer.MAX_VALUE);
    }

    void remove(Ticket ticket) {
        if (!ticket.inLine) {
            return;
        }
        ticket.inLine = false;
        if (!ticket.isCancelled()) {
            live--;
        }
        if (ticket.ahead == null) {
            first = ticket.behind;
        } else {
            ticket.ahead.behind = ticket.behind;
        }
        if (ticket.behind == null) {
            last = ticket.ahead;
        } else {
            ticket.behind.ahead = ticket.ahead;
        }
        ticket.ahead = null;
        ticket.behind = null;
    }

    @Override
    public String toString() {
        return live + " waiting";
    }
}
