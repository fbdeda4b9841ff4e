package io.asyncio.process;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.ChildJvm;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class NamedPipesTest extends OnAnyLoop {
    static final class TwoChildren {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> {
                assertThrows(
                        IOException.class,
                        () -> Subprocesses.createSubprocessExec(List.of("./missing"), SubprocessOptions.PIPES));
                SubprocessResult result = Subprocesses.createSubprocessShell(
                                "cat; printf err >&2", SubprocessOptions.PIPES)
                        .communicate(bytes("out"));
                System.out.println(text(result.stdout()) + " and " + text(result.stderr()));
            });
        }
    }

    private static void assertChildrenRunWith(Path temporary) throws Exception {
        try (ChildJvm jvm = ChildJvm.start(List.of("-Djava.io.tmpdir=" + temporary), TwoChildren.class)) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
            assertTrue(jvm.output().contains("out and err"), jvm.output());
        }
    }

    @Test
    void nothingStaysInTheTemporaryDirectory(@TempDir Path temporary) throws Exception {
        assertChildrenRunWith(temporary);
        assertEquals(List.of(), List.of(temporary.toFile().list()));
    }

    @Test
    void pipesWorkWithoutATemporaryDirectory(@TempDir Path parent) throws Exception {
        assertChildrenRunWith(parent.resolve("missing"));
    }
}
