package io.asyncio.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A main class in a JVM of its own, in the tests' task mode, for what needs a signal, an exit or a memory cap. */
public final class ChildJvm implements AutoCloseable {
    private final Path log;
    private final Process process;

    private ChildJvm(List<String> command, Map<String, String> variables) throws IOException {
        log = Files.createTempFile("asyncio-child", ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(variables);
        process = builder.start();
    }

    public static ChildJvm start(List<String> jvmFlags, Class<?> main, String... arguments) throws IOException {
        return start(Map.of(), jvmFlags, main, arguments);
    }

    /** With {@code variables} added to its environment. */
    public static ChildJvm start(
            Map<String, String> variables, List<String> jvmFlags, Class<?> main, String... arguments)
            throws IOException {
        List<String> flags = new ArrayList<>();
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.matches("(--add-opens|--enable-native-access|-XX:TieredStopAtLevel).*"))
                .forEach(flags::add);
        flags.add("-Dio.asyncio.taskMode=" + System.getProperty("io.asyncio.taskMode", ""));
        flags.addAll(jvmFlags);
        return new ChildJvm(command(flags, main, arguments), variables);
    }

    /** With {@code jvmFlags} alone, as a user would start it. */
    public static ChildJvm startPlain(List<String> jvmFlags, Class<?> main, String... arguments) throws IOException {
        return new ChildJvm(command(jvmFlags, main, arguments), Map.of());
    }

    private static List<String> command(List<String> jvmFlags, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // First, so that a -cp among the flags replaces it.
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(jvmFlags);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return command;
    }

    public Process process() {
        return process;
    }

    /** Its standard output and error so far, with the same line ends on every system. */
    public String output() throws IOException {
        // Not readString, which throws at half a character or at another encoding.
        return new String(Files.readAllBytes(log), UTF_8).replace("\r\n", "\n");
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
