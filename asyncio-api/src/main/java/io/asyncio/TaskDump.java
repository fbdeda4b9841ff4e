package io.asyncio;

import io.asyncio.internal.log.Frames;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What each of a loop's tasks is doing, and who waits for whom: asyncio's call graph. {@link #toString} draws it as a
 * tree, with each task under one that waits for it. Get one from {@link EventLoop#dumpTasks}.
 */
public final class TaskDump {
    /** How long a running loop gets to describe itself. One that takes longer is stuck, and so holds still. */
    private static final long PATIENCE_MILLIS = 250;

    private static final int DEEPEST_INDENT = 20;

    private final String loop;
    private final List<TaskInfo> tasks;

    /** What must be read of a task in one go. Stacks are slow to take, so they are not taken on the loop. */
    private record Links(
            Task<?> task, boolean running, @Nullable Future<?> awaited, List<Task<?>> awaitedBy) {}

    TaskDump(EventLoop loop) {
        this.loop = loop.toString();
        this.tasks = linksOf(loop).stream().map(TaskDump::describe).toList();
    }

    /** The unfinished tasks, oldest first. */
    public List<TaskInfo> tasks() {
        return tasks;
    }

    private static List<Links> linksOf(EventLoop loop) {
        Scheduler scheduler = loop.scheduler();
        if (scheduler.isUsableHere()) {
            return readLinks(loop);
        }
        CompletableFuture<@Nullable List<Links>> answer = new CompletableFuture<>();
        scheduler.submit(Job.of(() -> {
            if (!answer.isDone()) {
                answer.complete(readLinks(loop));
            }
        }));
        List<Links> links = answer.completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        return links != null ? links : readLinks(loop);
    }

    private static List<Links> readLinks(EventLoop loop) {
        return loop.tasks.snapshot().stream()
                .map(task -> new Links(task, task.holdsLoop(), task.awaited(), task.waitingTasks()))
                .toList();
    }

    private static TaskInfo describe(Links links) {
        Future<?> awaited = links.awaited;
        List<StackTraceElement> stack = Frames.ofInterest(links.task.stack());
        TaskInfo.State state = links.running
                ? TaskInfo.State.RUNNING
                : awaited == null || awaited.isDone() ? TaskInfo.State.READY : TaskInfo.State.SUSPENDED;
        String waitsFor = awaited != null && state == TaskInfo.State.SUSPENDED ? inWords(awaited, stack) : "";
        return new TaskInfo(links.task, state, waitsFor, links.awaitedBy, stack, links.task.createdAt());
    }

    /** A plain future is best named by the method that made it, such as a queue's get. */
    private static String inWords(Future<?> awaited, List<StackTraceElement> stack) {
        String call = stack.isEmpty() ? "" : Frames.shortName(stack.get(0));
        boolean awaitedByUser = call.equals("Asyncio.await") || call.startsWith("Future.");
        if (awaited instanceof Task
                || awaitedByUser
                || call.isEmpty()
                || stack.stream().noneMatch(Frames::isUsers)) {
            return awaited instanceof Task ? awaited.subject() : awaited.subjectAndOrigin();
        }
        return call;
    }

    @Override
    public String toString() {
        Map<Task<?>, List<TaskInfo>> children = new HashMap<>();
        for (TaskInfo info : tasks) {
            info.awaitedBy()
                    .forEach(parent -> children.computeIfAbsent(parent, unused -> new ArrayList<>())
                            .add(info));
        }
        StringBuilder text =
                new StringBuilder(loop + ": " + tasks.size() + (tasks.size() == 1 ? " task\n" : " tasks\n"));
        Set<Task<?>> drawn = new HashSet<>();
        tasks.stream().filter(info -> info.awaitedBy().isEmpty()).forEach(root -> draw(root, children, drawn, text));
        // What is left waits in a cycle.
        tasks.forEach(info -> draw(info, children, drawn, text));
        return text.toString();
    }

    private static void draw(
            TaskInfo root, Map<Task<?>, List<TaskInfo>> children, Set<Task<?>> drawn, StringBuilder text) {
        record Branch(TaskInfo info, int depth) {}
        ArrayDeque<Branch> pending = new ArrayDeque<>(List.of(new Branch(root, 0)));
        for (Branch branch; (branch = pending.poll()) != null; ) {
            if (drawn.add(branch.info.task())) {
                draw(branch.info, "    ".repeat(Math.min(branch.depth, DEEPEST_INDENT)), text);
                List<TaskInfo> below = children.getOrDefault(branch.info.task(), List.of());
                for (int i = below.size() - 1; i >= 0; i--) {
                    pending.push(new Branch(below.get(i), branch.depth + 1));
                }
            }
        }
    }

    private static void draw(TaskInfo info, String indent, StringBuilder text) {
        text.append(indent).append("- '").append(info.task().name()).append("' ");
        text.append(
                info.waitsFor().isEmpty()
                        ? "is " + info.state().name().toLowerCase(Locale.ROOT)
                        : "waits for " + info.waitsFor());
        if (!info.awaitedBy().isEmpty()) {
            text.append(info.awaitedBy().stream()
                    .map(task -> "'" + task.name() + "'")
                    .collect(Collectors.joining(", ", ", awaited by ", "")));
        }
        text.append('\n');
        info.stack()
                .forEach(frame ->
                        text.append(indent).append("      at ").append(frame).append('\n'));
        if (info.createdAt() != null) {
            text.append(indent)
                    .append("      created at ")
                    .append(info.createdAt())
                    .append('\n');
        }
    }
}
