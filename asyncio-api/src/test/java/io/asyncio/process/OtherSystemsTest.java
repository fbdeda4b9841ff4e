package io.asyncio.process;

import static io.asyncio.process.SubprocessOptions.PIPES;
import static io.asyncio.process.Subprocesses.createSubprocessExec;
import static io.asyncio.process.Subprocesses.createSubprocessShell;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.support.ChildJvm;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.support.OtherSystem;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Children on a pretended Windows, whose shell is a script that shows its arguments. */
@Needs(POSIX)
final class OtherSystemsTest extends OnAnyLoop {
    static void script(Path file, String body) throws IOException {
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    static final class OnWindows {
        public static void main(String[] arguments) throws Exception {
            OtherSystem.WINDOWS.pretend();
            Virtual.run(() -> {
                switch (arguments[0]) {
                    case "shell" -> {
                        Subprocess shell = createSubprocessShell("dir \"a b\" && echo", PIPES);
                        assertEquals(
                                "[/s][/c][\"dir \"a b\" && echo\"]",
                                text(shell.communicate().stdout()));
                        assertFails(
                                IllegalArgumentException.class,
                                "join them with &&",
                                () -> createSubprocessShell("one\ntwo"));
                    }
                    case "no shell" ->
                        assertFails(
                                IOException.class,
                                "no shell at " + System.getenv("ComSpec") + "; start the program itself",
                                () -> createSubprocessShell("dir"));
                    default -> {
                        try (Subprocess child = createSubprocessExec(List.of("cat"), PIPES)) {
                            assertFails(
                                    UnsupportedOperationException.class,
                                    "terminate() or kill()",
                                    () -> child.sendSignal("HUP"));
                        }
                    }
                }
            });
        }
    }

    @TempDir
    Path directory;

    private void assertPlays(String scene) throws Exception {
        Map<String, String> variables =
                Map.of("ComSpec", directory.resolve("cmd.exe").toString());
        try (ChildJvm jvm = ChildJvm.start(variables, List.of(), OnWindows.class, scene)) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
        }
    }

    @Test
    @Tag("P3")
    void aScriptGoesToTheSystemsShellUnlessThatWouldRunOnlyAPart() throws Exception {
        script(directory.resolve("cmd.exe"), "printf '[%s]' \"$@\"");
        assertPlays("shell");
    }

    @Test
    void aMissingShellIsNamedWithTheWayRoundIt() throws Exception {
        assertPlays("no shell");
    }

    @Test
    void aSignalThatCannotBeSentIsRefusedWithTheWayRoundIt() throws Exception {
        assertPlays("signal");
    }
}
