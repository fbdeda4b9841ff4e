package io.asyncio;

import io.asyncio.internal.diagnosis.Traces;

/** Passes on the first items of a sequence, and then unwinds its generator, several of whose tasks may emit. */
final class Take<T> {
    private final long count;
    private final AsyncSequence.Sink<? super T> out;
    private final Sequences.EnoughError enough = new Sequences.EnoughError();

    /** Those that came while the sink was still busy with the last items. */
    private final WaitingLine surplus = new WaitingLine(this::surplusHasWork);

    private long begun;
    private long taken;
    private boolean lastWasCancelled;
    private boolean over;

    Take(long count, AsyncSequence.Sink<? super T> out) {
        this.count = count;
        this.out = out;
    }

    void from(AsyncSequence<T> source) throws Exception {
        if (count == 0) {
            return;
        }
        try {
            source.forEach(this::emit);
        } catch (Sequences.EnoughError stop) {
            if (stop != enough) {
                throw stop;
            }
            Joined.throwFirst(Traces.suppressedIn(stop).stream()
                    .filter(each -> !(each instanceof Sequences.EnoughError))
                    .toList());
        } finally {
            over = true;
            surplus.announce();
        }
    }

    private boolean surplusHasWork() {
        return over || begun < count || lastWasCancelled;
    }

    private void emit(T item) throws Exception {
        if (begun == count && taken < count) {
            surplus.await("emit");
            if (over) {
                throw new CancelledError("the sequence has ended");
            }
        }
        if (begun < count) {
            pass(item);
        }
        if (taken == count) {
            throw enough;
        }
    }

    /** The generator may go on after whatever the sink throws. */
    private void pass(T item) throws Exception {
        begun++;
        try {
            out.emit(item);
            taken++;
        } catch (CancelledError cancelled) {
            // It counts, since a buffer keeps its item.
            lastWasCancelled = ++taken == count;
            surplus.announce();
            throw cancelled;
        } catch (Exception | Error refusal) {
            begun--;
            surplus.announce();
            throw refusal;
        }
    }
}
