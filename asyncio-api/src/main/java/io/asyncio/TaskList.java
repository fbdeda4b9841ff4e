package io.asyncio;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A loop's unfinished tasks, oldest first, linked through the tasks so that a spawn allocates nothing here. */
final class TaskList {
    private @Nullable Task<?> oldest;
    private @Nullable Task<?> newest;
    private int size;

    /** Changes whenever a task may have come to wait for something else, or has withdrawn a cancellation. */
    long epoch = 1;

    void add(Task<?> task) {
        task.older = newest;
        if (newest == null) {
            oldest = task;
        } else {
            newest.newer = task;
        }
        newest = task;
        size++;
    }

    void remove(Task<?> task) {
        if (task.older == null) {
            oldest = task.newer;
        } else {
            task.older.newer = task.newer;
        }
        if (task.newer == null) {
            newest = task.older;
        } else {
            task.newer.older = task.older;
        }
        task.older = null;
        task.newer = null;
        size--;
    }

    int size() {
        return size;
    }

    @Nullable
    Task<?> oldest() {
        return oldest;
    }

    List<Task<?>> snapshot() {
        List<Task<?>> tasks = new ArrayList<>();
        for (Task<?> task = oldest; task != null; task = task.newer) {
            tasks.add(task);
        }
        return tasks;
    }
}
