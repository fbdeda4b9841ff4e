package io.asyncio.support;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A main class in a JVM of its own, in the tests' task mode, for what needs a signal, an exit or a memory cap. */
public final class ChildJvm implements AutoCloseable {
    private final Path log;
    private final Process process;

    private ChildJvm(List<String> command) throws IOException {
        log = Files.createTempFile("asyncio-child", ".log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    public static ChildJvm start(List<String> jvmFlags, Class<?> main, String... arguments) throws IOException {
        List<String> flags = new ArrayList<>();
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("--add-opens") || flag.startsWith("--enable-native-access"))
                .forEach(flags::add);
        flags.add("-Dio.asyncio.taskMode=" + System.getProperty("io.asyncio.taskMode", ""));
        flags.addAll(jvmFlags);
        return startPlain(flags, main, arguments);
    }

    /** With {@code jvmFlags} alone, as a user would start it. */
    public static ChildJvm startPlain(List<String> jvmFlags, Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // First, so that a -cp among the flags replaces it.
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(jvmFlags);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return new ChildJvm(command);
    }

    public Process process() {
        return process;
    }

    /** Its standard output and error so far. */
    public String output() throws IOException {
        return Files.readString(log);
    }

    public void awaitOutput(String text) {
        await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> assertTrue(output().contains(text), output()));
    }

    /** Waits for it to end, and returns its exit code. */
    public int awaitExit() throws IOException, InterruptedException {
        assertTrue(process.waitFor(80, TimeUnit.SECONDS), "It is still running, after printing: " + output());
        return process.exitValue();
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(log);
    }
}
