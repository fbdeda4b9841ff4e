package io.asyncio.internal.scheduler;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A binary heap whose timers know their place, so that a cancelled one leaves at once. */
final class TimerHeap {
    private static final int FIRST_CAPACITY = 16;
    private static final int WORTH_TRIMMING = 4096;

    private Timer[] heap = new Timer[FIRST_CAPACITY];
    private int size;
    private long nextSerial;

    int size() {
        return size;
    }

    long nextSerial() {
        return nextSerial;
    }

    @Nullable
    Timer first() {
        return heap[0];
    }

    void add(Timer timer) {
        if (size == heap.length) {
            heap = Arrays.copyOf(heap, 2 * size);
        }
        timer.serial = nextSerial++;
        settle(timer, size, size + 1);
    }

    @SuppressWarnings("NullAway") // Only the places past the size hold null.
    void remove(Timer timer) {
        if (timer.heapIndex == Timer.NOT_QUEUED) {
            return;
        }
        settle(heap[size - 1], timer.heapIndex, size - 1);
        timer.heapIndex = Timer.NOT_QUEUED;
        heap[size] = null;
        if (heap.length > WORTH_TRIMMING && size < heap.length / 4) {
            try {
                heap = Arrays.copyOf(heap, heap.length / 2);
            } catch (OutOfMemoryError notNow) {
                // The timer is out, and its caller must go on.
            }
        }
    }

    void clear() {
        for (int i = 0; i < size; i++) {
            heap[i].heapIndex = Timer.NOT_QUEUED;
        }
        Arrays.fill(heap, null);
        size = 0;
    }

    /**
     * Moves the hole down, then up, to where {@code timer} belongs. It calls nothing, not even a comparison, so that one
     * task's stack overflow cannot leave every task's timers half sorted.
     */
    private void settle(Timer timer, int hole, int newSize) {
        size = newSize;
        for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
            Timer left = heap[child];
            Timer right = child + 1 < size ? heap[child + 1] : left;
            if (right.deadline == left.deadline ? right.serial < left.serial : right.deadline < left.deadline) {
                child++;
            }
            heap[hole] = heap[child];
            heap[hole].heapIndex = hole;
            hole = child;
        }
        while (hole > 0) {
            Timer parent = heap[(hole - 1) / 2];
            if (parent.deadline == timer.deadline ? parent.serial < timer.serial : parent.deadline < timer.deadline) {
                break;
            }
            heap[hole] = parent;
            parent.heapIndex = hole;
            hole = (hole - 1) / 2;
        }
        heap[hole] = timer;
        timer.heapIndex = hole;
    }
}
