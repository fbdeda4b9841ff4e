package io.asyncio;

import io.asyncio.internal.scheduler.LoopBinding;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A sequence whose generator runs in a task of its own, from the first {@link #next} on. */
final class Pull<T> implements AsyncSequence.Cursor<T> {
    private static final String NEXT = "Cursor.next";

    private final LoopBinding binding = new LoopBinding();
    private final AsyncSequence<T> source;
    private final ArrayDeque<T> items = new ArrayDeque<>();
    private final WaitingLine askers = new WaitingLine(this::hasAnswer);
    private final WaitingLine emitters = new WaitingLine(this::hasRoom);

    /** How many items the generator may make before anyone asks. */
    private final int ahead;

    private @Nullable Task<?> generator;
    private int asking;
    private boolean endTold;
    private boolean closed;

    Pull(AsyncSequence<T> source, int ahead) {
        this.source = source;
        this.ahead = ahead;
    }

    @Override
    public @Nullable T next() throws Exception {
        binding.checkInTask(NEXT);
        checkOpen();
        Task<?> task = generator != null ? generator : start();
        asking++;
        try {
            emitters.announce();
            askers.await(NEXT);
        } finally {
            asking--;
        }
        checkOpen();
        if (items.isEmpty()) {
            endTold = true;
            task.await();
        }
        return items.poll();
    }

    private boolean hasAnswer() {
        return !items.isEmpty() || (generator != null && generator.isDone());
    }

    private boolean hasRoom() {
        return room() > 0;
    }

    private long room() {
        return (long) ahead + asking - items.size();
    }

    /** How many items {@code sink} is known to take without holding its generator back. */
    static long roomOf(AsyncSequence.Sink<?> sink) {
        return sink instanceof Pull<?>.Intake intake ? intake.room() : 0;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("This cursor is closed; open the sequence again");
        }
    }

    private Task<?> start() {
        Task<?> task = Asyncio.createTask(() -> source.forEach(new Intake()));
        task.addWaiter(Waiter.running(Task.currentOrNull(), () -> {
            askers.announce();
            emitters.announce();
        }));
        generator = task;
        return task;
    }

    private final class Intake implements AsyncSequence.Sink<T> {
        long room() {
            // Were every task that emits here told of the room, each would ask for all of it.
            return Task.currentOrNull() == generator ? Pull.this.room() : 0;
        }

        @Override
        public void emit(T item) {
            if (closed) {
                throw new CancelledError("the cursor is closed");
            }
            items.add(Sequences.checkItem(item));
            askers.announce();
            emitters.await("emit");
        }
    }

    @Override
    public void close() throws Exception {
        binding.checkInTask("Cursor.close");
        boolean first = !closed;
        closed = true;
        items.clear();
        if (first && generator != null && !endTold) {
            Task<?> running = generator;
            Joined.runAhead("Cursor.close", ending -> ending.add(running));
        }
    }
}
