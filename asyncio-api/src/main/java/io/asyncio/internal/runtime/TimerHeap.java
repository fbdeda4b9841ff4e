package io.asyncio.internal.runtime;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** A binary heap whose timers know their place, so that a cancelled one leaves at once. */
final class TimerHeap {
    private static final int WORTH_TRIMMING = 4096;

    private final ArrayList<Timer> heap = new ArrayList<>();
    private long nextSerial;
    private int peak;

    int size() {
        return heap.size();
    }

    long nextSerial() {
        return nextSerial;
    }

    @Nullable
    Timer first() {
        return heap.isEmpty() ? null : heap.get(0);
    }

    void add(Timer timer) {
        timer.serial = nextSerial++;
        heap.add(timer);
        peak = Math.max(peak, heap.size());
        siftUp(timer, heap.size() - 1);
    }

    void remove(Timer timer) {
        int hole = timer.heapIndex;
        if (hole == Timer.NOT_QUEUED) {
            return;
        }
        timer.heapIndex = Timer.NOT_QUEUED;
        Timer last = heap.remove(heap.size() - 1);
        if (last != timer) {
            siftUp(last, sink(last, hole));
        }
        if (peak > WORTH_TRIMMING && heap.size() < peak / 4) {
            heap.trimToSize();
            peak = heap.size();
        }
    }

    void clear() {
        heap.forEach(timer -> timer.heapIndex = Timer.NOT_QUEUED);
        heap.clear();
    }

    /** Moves the hole down past every child that precedes {@code timer}, and returns where it ends. */
    private int sink(Timer timer, int hole) {
        for (int child = 2 * hole + 1; child < heap.size(); child = 2 * hole + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).precedes(heap.get(child))) {
                child++;
            }
            if (timer.precedes(heap.get(child))) {
                break;
            }
            place(heap.get(child), hole);
            hole = child;
        }
        return hole;
    }

    private void siftUp(Timer timer, int hole) {
        while (hole > 0 && timer.precedes(heap.get((hole - 1) / 2))) {
            place(heap.get((hole - 1) / 2), hole);
            hole = (hole - 1) / 2;
        }
        place(timer, hole);
    }

    private void place(Timer timer, int index) {
        heap.set(index, timer);
        timer.heapIndex = index;
    }
}
