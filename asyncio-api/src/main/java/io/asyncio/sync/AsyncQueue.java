package io.asyncio.sync;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.internal.scheduler.LoopBinding;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * Passes items from producers to consumers. Items are never null; {@link #shutdown} tells consumers that none will come.
 *
 * @param <T> the items
 */
public final class AsyncQueue<T> implements Iterable<T> {
    final LoopBinding binding = new LoopBinding();
    final Waiters getters = new Waiters();
    private final Waiters putters = new Waiters();
    private final Waiters joiners = new Waiters();
    private final Queue<T> items;
    private final int maxSize;
    private long unfinished;
    private boolean shutDown;

    /** A first-in, first-out queue with no limit. */
    public AsyncQueue() {
        this(0);
    }

    /** A first-in, first-out queue of at most {@code maxSize} items; 0 or less is no limit. */
    public AsyncQueue(int maxSize) {
        this(maxSize, new ArrayDeque<>());
    }

    private AsyncQueue(int maxSize, Queue<T> items) {
        this.maxSize = maxSize;
        this.items = items;
    }

    /** A last-in, first-out queue with no limit. */
    public static <T> AsyncQueue<T> lifo() {
        return lifo(0);
    }

    /** A last-in, first-out queue of at most {@code maxSize} items. */
    public static <T> AsyncQueue<T> lifo(int maxSize) {
        return new AsyncQueue<>(maxSize, Collections.asLifoQueue(new ArrayDeque<>()));
    }

    /** A queue with no limit that gives its least item first. */
    public static <T extends Comparable<? super T>> AsyncQueue<T> priority() {
        return priority(0);
    }

    /** A queue of at most {@code maxSize} items that gives its least item first. */
    public static <T extends Comparable<? super T>> AsyncQueue<T> priority(int maxSize) {
        return priority(maxSize, Comparator.<T>naturalOrder());
    }

    /** As {@link #priority(int)}, by {@code order}. */
    public static <T> AsyncQueue<T> priority(int maxSize, Comparator<? super T> order) {
        return new AsyncQueue<>(maxSize, new PriorityQueue<>(order));
    }

    /** How many items it holds. */
    public int size() {
        return items.size();
    }

    /** The limit that it was made with. */
    public int maxSize() {
        return maxSize;
    }

    /** Whether it holds no item. */
    public boolean isEmpty() {
        return items.isEmpty();
    }

    /** Whether it is at its limit. */
    public boolean isFull() {
        return maxSize > 0 && items.size() >= maxSize;
    }

    /**
     * Adds an item, and suspends while the queue is full. A cancelled call has not added it.
     *
     * @throws QueueShutDownException if the queue is shut down first
     */
    public void put(T item) {
        binding.checkInTask("AsyncQueue.put");
        requireNonNull(item, "An AsyncQueue holds no nulls; to end its consumers, call shutdown()");
        while (isFull()) {
            waitIn(putters, this::isFull);
        }
        add(item);
    }

    /**
     * Adds an item now.
     *
     * @throws QueueFullException if there is no room
     * @throws QueueShutDownException if the queue is shut down
     */
    public void putNowait(T item) {
        binding.check("AsyncQueue.putNowait");
        add(requireNonNull(item, "An AsyncQueue holds no nulls; to end its consumers, call shutdown()"));
    }

    /**
     * Takes an item, and suspends while there is none. A cancelled call has not taken one.
     *
     * @throws QueueShutDownException if the queue is shut down and empty
     */
    public T get() {
        binding.checkInTask("AsyncQueue.get");
        while (isEmpty()) {
            waitIn(getters, this::isEmpty);
        }
        return take();
    }

    /**
     * Takes an item now.
     *
     * @throws QueueEmptyException if there is none
     * @throws QueueShutDownException if there is none and the queue is shut down
     */
    public T getNowait() {
        binding.check("AsyncQueue.getNowait");
        if (isEmpty()) {
            throw shutDown ? new QueueShutDownException() : new QueueEmptyException();
        }
        return take();
    }

    /**
     * Takes items until the queue is shut down and empty. {@code hasNext} suspends as {@link #get} does, and only
     * {@code next} takes, so a cancellation loses nothing.
     */
    @Override
    public Iterator<T> iterator() {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                binding.checkInTask("Iterating over an AsyncQueue");
                if (!canAnswer()) {
                    do {
                        waitIn(getters, AsyncQueue.this::isEmpty);
                    } while (!canAnswer());
                    // It has had another's turn, if no next follows.
                    Asyncio.getRunningLoop().callSoon(AsyncQueue.this::offerToNext);
                }
                return !isEmpty();
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException("The queue is shut down and empty");
                }
                return take();
            }
        };
    }

    /** For one that was woken and has not taken the item. */
    void offerToNext() {
        if (!isEmpty()) {
            getters.wakeNext();
        }
    }

    /** Whether a get would not suspend. */
    boolean canAnswer() {
        return shutDown || !isEmpty();
    }

    /** Tells {@link #join} that the work on one item is over. */
    public void taskDone() {
        binding.check("AsyncQueue.taskDone");
        if (unfinished == 0) {
            throw new IllegalStateException("taskDone was called more often than items were put; call it once a get");
        }
        finish(1);
    }

    /** Suspends until {@link #taskDone} has been called for every item that was put. A cancellation changes nothing. */
    public void join() {
        binding.checkInTask("AsyncQueue.join");
        if (unfinished > 0) {
            joiners.await(joiners.add());
        }
    }

    /** Refuses further items. Consumers get those that remain, and then a {@link QueueShutDownException}. */
    public void shutdown() {
        shutdown(false);
    }

    /** As {@link #shutdown()}. If {@code immediate}, the remaining items are dropped, and count as done. */
    public void shutdown(boolean immediate) {
        binding.check("AsyncQueue.shutdown");
        shutDown = true;
        if (immediate) {
            finish(Math.min(unfinished, items.size()));
            items.clear();
        }
        getters.wakeAll();
        putters.wakeAll();
    }

    private void add(T item) {
        if (shutDown) {
            throw new QueueShutDownException();
        }
        if (isFull()) {
            throw new QueueFullException(maxSize);
        }
        items.add(item);
        unfinished++;
        getters.wakeNext();
    }

    private T take() {
        T item = items.remove();
        putters.wakeNext();
        return item;
    }

    private void finish(long count) {
        unfinished -= count;
        if (unfinished == 0) {
            joiners.wakeAll();
        }
    }

    private void waitIn(Waiters line, BooleanSupplier stillBlocked) {
        if (shutDown) {
            throw new QueueShutDownException();
        }
        Waiters.Ticket ticket = line.add();
        try {
            line.await(ticket);
        } catch (Throwable cancelled) {
            if (ticket.wasWoken() && !stillBlocked.getAsBoolean()) {
                line.wakeNext();
            }
            throw cancelled;
        }
    }

    @Override
    public String toString() {
        return "AsyncQueue[" + size() + (maxSize > 0 ? " of " + maxSize : "") + " items, " + getters + " to get, "
                + putters + " to put, " + unfinished + " unfinished" + (shutDown ? ", shut down]" : "]");
    }
}
