package io.asyncio.diagnosis;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.TaskOptions.named;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.support.Logs;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DebugModeTest {
    /** With no allowance, every step is slow. */
    @Test
    void aSlowStepIsLoggedWithItsTaskOrTheLineThatScheduledIt(Logs logs) throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            loop.setDebug(true);
            loop.setSlowCallbackDuration(Duration.ZERO);
            createTask(() -> pause(), named("crunch"));
            schedule(loop);
            sleep(ofSeconds(2));
            loop.setDebug(false);
        });
        String task = logs.take("Task 'crunch'").getMessage();
        assertTrue(task.contains("on its way to") && task.contains("DebugModeTest.pause("), task);
        assertTrue(logs.take("A callback from").getMessage().contains("DebugModeTest.schedule("));
        logs.takeAll(" held VirtualLoop");
    }

    private static void pause() {
        sleep(ofSeconds(1));
    }

    private static void schedule(EventLoop loop) {
        loop.callSoon(() -> {});
    }

    @Test
    void stepsAreNotLoggedOutsideDebugModeOrWithinTheirAllowance(Logs logs) throws Exception {
        Virtual.run(() -> {
            getRunningLoop().setSlowCallbackDuration(Duration.ZERO);
            pause();
            getRunningLoop().setSlowCallbackDuration(Duration.ofDays(1));
            getRunningLoop().setDebug(true);
            pause();
        });
        assertEquals(List.of(), logs.takeAll(" held VirtualLoop"));
    }

    @Test
    void futuresAndTasksRememberTheirLineOnlyInDebugMode(Logs logs) throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            assertNull(makeFuture().createdAt());
            loop.setSlowCallbackDuration(Duration.ofDays(1));
            loop.setDebug(true);
            assertEquals("makeFuture", makeFuture().createdAt().getMethodName());
            makeFuture().setException(new IOException("lost"));
            createTask(() -> pause());
            assertTrue(loop.dumpTasks()
                    .toString()
                    .contains("created at " + getClass().getName()));
        });
        assertTrue(logs.take("never retrieved").getMessage().contains("DebugModeTest.makeFuture("));
    }

    private static Future<String> makeFuture() {
        return getRunningLoop().createFuture();
    }

    @Test
    void aFlightRecordingGetsSlowStepsWithoutDebugMode(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("steps.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("io.asyncio.SlowStep").withThreshold(Duration.ZERO);
            recording.start();
            Virtual.run(() -> createTask(() -> pause(), named("crunch")).join());
            recording.stop();
            recording.dump(file);
        }
        List<String> subjects = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals("io.asyncio.SlowStep"))
                .map(event -> event.getString("subject"))
                .toList();
        assertTrue(subjects.stream().anyMatch(subject -> subject.startsWith("Task 'crunch'")), subjects.toString());
    }
}
