package io.asyncio.internal.pipe;

import io.asyncio.internal.os.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pipes for a child's output, which have paths only while it starts. Every method blocks.
 *
 * <p>The JDK's own pipes have two faults. It closes them when the child exits, which cuts off what the child's children
 * still write; and a read of one cannot be interrupted, so its thread outlasts a close.
 *
 * <p>On Linux they are the pipes of an idle process, opened again through {@code /proc}. Named pipes will not do there:
 * once the reader has gone, a child that opens {@code /dev/stderr} would wait for another for ever.
 */
final class OutputPipes implements Closeable {
    private static final Path PROCESSES = Path.of("/proc");

    private final Path directory;

    /** What keeps the paths alive, and lets one end be opened before the other. */
    private final List<Closeable> scaffold = new ArrayList<>();

    private OutputPipes(Path directory) {
        this.directory = directory;
    }

    /** One for each descriptor; or null where the system offers no way. */
    static @Nullable OutputPipes tryMake(Set<Integer> descriptors) throws InterruptedException, IOException {
        if (Platform.IS_WINDOWS) {
            return null;
        }
        OutputPipes pipes = null;
        try {
            if (Platform.IS_LINUX && Files.isDirectory(PROCESSES.resolve("self/fd"))) {
                Process idle = new ProcessBuilder(Shell.commandFor("read line")).start();
                pipes = new OutputPipes(PROCESSES.resolve(idle.pid() + "/fd"));
                pipes.borrowFrom(idle);
            } else {
                pipes = new OutputPipes(
                        Files.createTempDirectory("asyncio-pipes").toAbsolutePath());
                pipes.makeNamed(descriptors);
            }
            return pipes;
        } catch (IOException unsupported) {
            if (pipes != null) {
                pipes.close();
            }
            return null;
        }
    }

    private void borrowFrom(Process idle) throws IOException {
        scaffold.add(idle.getOutputStream());
        // First, or the JDK would drain the pipes as that process exits.
        idle.getInputStream().close();
        idle.getErrorStream().close();
        if (!Files.isReadable(pathOf(ChildPipes.STDOUT))) {
            throw new IOException("Cannot reach " + directory);
        }
    }

    private void makeNamed(Set<Integer> descriptors) throws IOException, InterruptedException {
        scaffold.add(this::removeDirectory);
        List<String> command = new ArrayList<>(List.of("mkfifo"));
        for (int fd : descriptors) {
            command.add(pathOf(fd).toString());
        }
        Process mkfifo = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
        mkfifo.getOutputStream().close();
        if (mkfifo.waitFor() != 0) {
            throw new IOException("mkfifo failed");
        }
        for (int fd : descriptors) {
            scaffold.add(0, FileChannel.open(pathOf(fd), StandardOpenOption.READ, StandardOpenOption.WRITE));
        }
    }

    /** With whatever is in it: an imitation of {@code mkfifo}, such as Git Bash's, makes files of other names. */
    private void removeDirectory() throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }

    FileChannel openReadEnd(int fd) throws IOException {
        return FileChannel.open(pathOf(fd), StandardOpenOption.READ);
    }

    Redirect writeEnd(int fd) {
        return Redirect.to(pathOf(fd).toFile());
    }

    private Path pathOf(int fd) {
        return directory.resolve(Integer.toString(fd));
    }

    /** Leaves the child as the only writer, and removes the paths. */
    @Override
    public void close() throws IOException {
        for (Closeable part : scaffold) {
            part.close();
        }
    }
}
