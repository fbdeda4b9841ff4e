package io.asyncio;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Items that come over time: Python's async generator, with {@link #forEach} as its {@code async for}. A lambda is one.
 *
 * <pre>{@code
 * AsyncSequence<Page> pages = out -> {
 *     for (Page page = fetch(first); page != null; page = fetch(page.next())) {
 *         out.emit(page);
 *     }
 * };
 * pages.map(Page::title).take(10).forEach(System.out::println);
 * }</pre>
 *
 * <p>It is lazy: nothing runs until it is consumed, and each consumer runs it afresh. When the consumer stops, fails or
 * is cancelled, {@code emit} throws, so the generator's {@code finally} blocks run. It must let that out. No task
 * outlives the call that consumes it. Items are never null.
 *
 * @param <T> the items
 */
@FunctionalInterface
public interface AsyncSequence<T> {
    /**
     * Takes items.
     *
     * @param <T> the items
     */
    @FunctionalInterface
    interface Sink<T extends @Nullable Object> {
        /** Suspends until the consumer is ready for the next item, and throws if it wants no more. */
        void emit(T item) throws Exception;
    }

    /**
     * A sequence that is being pulled. It belongs in a try-with-resources.
     *
     * @param <T> the items
     */
    interface Cursor<T> extends AutoCloseable {
        /** Suspends until the next item, or returns null at the end. A cancellation loses nothing. */
        @Nullable
        T next() throws Exception;

        /**
         * Cancels the generator, and suspends until it has ended, which no cancellation cuts short. Throws a failure of
         * its clean-up.
         */
        @Override
        void close() throws Exception;
    }

    /**
     * Gives each item to {@code sink}, in the calling task, which suspends whenever the generator or the sink does. A
     * cancellation ends both.
     */
    void forEach(Sink<? super T> sink) throws Exception;

    /** The items of a collection, or of an {@code AsyncQueue} until its shutdown. */
    @CheckReturnValue
    static <T> AsyncSequence<T> of(Iterable<? extends T> items) {
        requireNonNull(items, "items");
        return out -> {
            for (T item : items) {
                out.emit(Sequences.checkItem(item));
            }
        };
    }

    /**
     * The items of {@code publisher}, which may signal on any thread. Each consumer subscribes, requests one item at a
     * time, and cancels if it stops early. With a {@link #buffer} directly behind it, it asks for as many as that has
     * room for, which is far faster if the publisher is on another thread.
     */
    @CheckReturnValue
    static <T> AsyncSequence<T> from(Flow.Publisher<? extends T> publisher) {
        requireNonNull(publisher, "publisher");
        return out -> FlowSource.drain(publisher, out);
    }

    /** What {@code step} makes of each item. */
    @CheckReturnValue
    default <R> AsyncSequence<R> map(Step<? super T, ? extends R> step) {
        requireNonNull(step, "step");
        return out -> forEach(item -> out.emit(Sequences.checkItem(step.apply(item))));
    }

    /** The items that pass {@code test}. */
    @CheckReturnValue
    default AsyncSequence<T> filter(Step<? super T, Boolean> test) {
        requireNonNull(test, "test");
        return out -> forEach(item -> {
            if (test.apply(item)) {
                out.emit(item);
            }
        });
    }

    /** The first {@code count} items. The generator is stopped at the last, and not asked for another. */
    @CheckReturnValue
    default AsyncSequence<T> take(long count) {
        Sequences.checkAtLeast(0, "take", count);
        return out -> new Take<T>(count, out).from(this);
    }

    /**
     * The same items, with the generator in a task of its own, up to {@code size} items ahead. Its failure comes after the
     * items before it. What waits when the consumer stops is dropped, a failure too.
     */
    @CheckReturnValue
    default AsyncSequence<T> buffer(int size) {
        Sequences.checkAtLeast(1, "buffer", size);
        return out -> Sequences.buffer(this, size, out);
    }

    /**
     * As {@link #map}, with each step in a task of its own, and the results in the order of the items. At most
     * {@code limit} have begun and not been taken. A failure comes in its turn, and cancels the later steps.
     */
    @CheckReturnValue
    default <R> AsyncSequence<R> mapConcurrent(int limit, Step<? super T, ? extends R> step) {
        Sequences.checkAtLeast(1, "mapConcurrent", limit);
        requireNonNull(step, "step");
        return out -> Sequences.mapConcurrent(this, limit, step, out);
    }

    /** Suspends until the end, and returns all the items. A cancellation drops those so far. */
    default List<T> toList() throws Exception {
        List<T> items = new ArrayList<>();
        forEach(items::add);
        return Collections.unmodifiableList(items);
    }

    /** For pulling items one by one. The generator has a task of its own, which runs only when an item is asked for. */
    @CheckReturnValue
    default Cursor<T> open() {
        return new Pull<>(this, 0);
    }

    /**
     * A publisher for any thread, which runs the generator in a task on {@code loop} for each subscriber. {@code emit}
     * suspends until there is demand. Cancelling the subscription cancels the task; if anything else does, such as the end
     * of the loop, the subscriber gets a {@code CancellationException}.
     */
    @CheckReturnValue
    default Flow.Publisher<T> toPublisher(EventLoop loop) {
        requireNonNull(loop, "loop");
        return subscriber -> FlowOutlet.serve(this, loop, subscriber);
    }
}
