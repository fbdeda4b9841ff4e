package io.asyncio.process;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pipes for a child's output, which have names, in a private directory, only while it starts.
 *
 * <p>The JDK's own pipes have two faults. It closes them when the child exits, which cuts off what the child's children
 * still write; and a read of one cannot be interrupted, so its thread outlasts a close. Every method blocks.
 */
final class NamedPipes implements Closeable {
    private final Path directory;
    private final List<Path> paths = new ArrayList<>();
    private final List<FileChannel> placeholders = new ArrayList<>();

    private NamedPipes(Path directory) {
        this.directory = directory;
    }

    /** One for each descriptor; or null where there is no {@code mkfifo}, or no temporary directory to put them in. */
    static @Nullable NamedPipes tryMake(Set<Integer> descriptors) throws IOException, InterruptedException {
        NamedPipes pipes;
        try {
            pipes = new NamedPipes(Files.createTempDirectory("asyncio-pipes").toAbsolutePath());
        } catch (IOException noPlace) {
            return null;
        }
        descriptors.forEach(fd -> pipes.paths.add(pipes.pathOf(fd)));
        if (pipes.make()) {
            return pipes;
        }
        pipes.close();
        return null;
    }

    private boolean make() throws InterruptedException {
        List<String> command = new ArrayList<>(List.of("mkfifo"));
        paths.forEach(path -> command.add(path.toString()));
        ProcessBuilder mkfifo = new ProcessBuilder(command)
                .redirectInput(Stdio.DEVNULL.asInput())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD);
        try {
            return mkfifo.start().waitFor() == 0;
        } catch (IOException noProgram) {
            return false;
        }
    }

    InputStream openReadEnd(int fd) throws IOException {
        // Opening one end blocks until the other is open, unless both are opened at once.
        placeholders.add(FileChannel.open(pathOf(fd), StandardOpenOption.READ, StandardOpenOption.WRITE));
        return Channels.newInputStream(FileChannel.open(pathOf(fd), StandardOpenOption.READ));
    }

    Redirect writeEnd(int fd) {
        return Redirect.to(pathOf(fd).toFile());
    }

    private Path pathOf(int fd) {
        return directory.resolve(Integer.toString(fd));
    }

    /** Leaves the child as the only writer, and removes the names. */
    @Override
    public void close() throws IOException {
        for (FileChannel placeholder : placeholders) {
            placeholder.close();
        }
        for (Path path : paths) {
            Files.deleteIfExists(path);
        }
        Files.deleteIfExists(directory);
    }
}
