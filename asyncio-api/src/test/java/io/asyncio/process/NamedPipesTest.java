package io.asyncio.process;

import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.ChildJvm;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.support.OtherSystem;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Needs(POSIX)
final class NamedPipesTest extends OnAnyLoop {
    static final class TwoChildren {
        public static void main(String[] arguments) throws Exception {
            Stream.of(arguments).map(OtherSystem::valueOf).forEach(OtherSystem::pretend);
            Virtual.run(() -> {
                assertThrows(
                        IOException.class,
                        () -> Subprocesses.createSubprocessExec(List.of("./missing"), SubprocessOptions.PIPES));
                SubprocessResult result = Subprocesses.createSubprocessExec(
                                List.of("/bin/sh", "-c", "cat; printf err >&2"), SubprocessOptions.PIPES)
                        .communicate(bytes("out"));
                System.out.println(text(result.stdout()) + " and " + text(result.stderr()));
            });
        }
    }

    /** On Linux they would otherwise never meet named pipes, or the threads that serve those. */
    static final class SubprocessTestsOnAMac {
        public static void main(String[] arguments) throws Exception {
            OtherSystem.MAC.pretend();
            for (Method test : SubprocessTest.class.getDeclaredMethods()) {
                if (test.isAnnotationPresent(Test.class)) {
                    SubprocessTest tests = new SubprocessTest();
                    tests.directory = Files.createDirectory(Path.of(arguments[0], test.getName()));
                    test.invoke(tests);
                }
            }
        }
    }

    @TempDir
    Path temporary;

    @Test
    void childrenBehaveAsTheyDoOnLinux() throws Exception {
        try (ChildJvm jvm = ChildJvm.start(Map.of(), List.of(), SubprocessTestsOnAMac.class, temporary.toString())) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
        }
        assertTrue(temporary.toFile().list().length > 20, "Too few tests ran");
    }

    private static void assertChildrenRun(Map<String, String> variables, Path temporary, String... system)
            throws Exception {
        List<String> flags = List.of("-Djava.io.tmpdir=" + temporary);
        try (ChildJvm jvm = ChildJvm.start(variables, flags, TwoChildren.class, system)) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
            assertTrue(jvm.output().contains("out and err"), jvm.output());
        }
    }

    @Test
    void nothingStaysInTheTemporaryDirectory() throws Exception {
        assertChildrenRun(Map.of(), temporary);
        assertChildrenRun(Map.of(), temporary, "MAC");
        assertEquals(List.of(), List.of(temporary.toFile().list()));
    }

    @Test
    void pipesWorkWithoutATemporaryDirectory() throws Exception {
        assertChildrenRun(Map.of(), temporary.resolve("missing"));
        assertChildrenRun(Map.of(), temporary.resolve("missing"), "MAC");
    }

    @ParameterizedTest
    @EnumSource
    void pipesWorkThoughMkfifoMakesOnlyShortcutsAsGitBashsDoes(OtherSystem system, @TempDir Path tools)
            throws Exception {
        OtherSystemsTest.script(tools.resolve("mkfifo"), ": > \"$0.ran\"; for name; do : > \"$name.lnk\"; done");

        assertChildrenRun(Map.of("PATH", tools + ":" + System.getenv("PATH")), temporary, system.name());

        assertEquals(List.of(), List.of(temporary.toFile().list()));
        assertEquals(system != OtherSystem.WINDOWS, Files.exists(tools.resolve("mkfifo.ran")));
    }
}
