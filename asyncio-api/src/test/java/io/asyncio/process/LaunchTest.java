package io.asyncio.process;

import static io.asyncio.process.SubprocessOptions.DEFAULT;
import static io.asyncio.process.SubprocessOptions.PIPES;
import static io.asyncio.process.Subprocesses.createSubprocessExec;
import static io.asyncio.process.Subprocesses.createSubprocessShell;
import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The child that starts is the one that was asked for. */
@Needs(POSIX)
final class LaunchTest extends OnAnyLoop {
    @TempDir
    Path directory;

    static final class RemoveAnAccentedFile {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> createSubprocessShell("rm -f é").await());
        }
    }

    @Test
    @Needs(LINUX)
    void aCharacterThatTheLocaleLacksDoesNotBecomeAWildcard() throws Exception {
        Path bystander = Files.createFile(directory.resolve("x"));
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                RemoveAnAccentedFile.class.getName());
        run(() -> {
            SubprocessOptions options = PIPES.withDirectory(directory).withVariable("LC_ALL", "C");
            String errors =
                    text(createSubprocessExec(command, options).communicate().stderr());
            assertTrue(Files.exists(bystander), "The shell was given 'rm -f ?'");
            assertTrue(errors.contains("U+00E9") && errors.contains("LC_ALL=C.UTF-8"), errors);
        });
    }

    @Test
    void aVariableThatCannotBeEncodedIsRefusedWithoutShowingItsValue() throws Exception {
        run(() -> {
            SubprocessOptions options = DEFAULT.withVariable("TOKEN", "secret\ud800");
            Exception refusal = assertFails(
                    IllegalArgumentException.class,
                    "The variable TOKEN",
                    () -> createSubprocessExec(List.of("true"), options));
            assertFalse(refusal.getMessage().contains("secret"));
        });
    }

    @Test
    void theProgramIsLookedUpOnTheChildsPath() throws Exception {
        Path program = Files.createDirectory(directory.resolve("bin")).resolve("echo");
        OtherSystemsTest.script(program, "printf 'our own %s' \"$1\"");
        Files.createFile(directory.resolve("echo"));
        run(() -> {
            for (String path : List.of(directory + ":" + program.getParent(), "bin")) {
                SubprocessOptions options = PIPES.withDirectory(directory).withVariable("PATH", path);
                Subprocess child = createSubprocessExec(List.of("echo", "hello"), options);
                assertEquals("our own hello", text(child.communicate().stdout()));
            }
        });
    }

    @Test
    void aProgramThatIsNotOnTheChildsPathIsMissing() throws Exception {
        SubprocessOptions options = PIPES.withVariable("PATH", directory.toString());
        run(() -> assertFails(
                IOException.class, "PATH, " + directory, () -> createSubprocessExec(List.of("true"), options)));
    }

    @Test
    void outputsThatLeadToOneFileDoNotOverwriteEachOther() throws Exception {
        Path log = directory.resolve("log");
        SubprocessOptions options = DEFAULT.withStdout(Stdio.to(log)).withStderr(Stdio.to(directory.resolve("./log")));
        run(() -> createSubprocessShell("echo one; echo two >&2; echo three", options)
                .await());
        assertEquals("one\ntwo\nthree\n", Files.readString(log));
    }
}
