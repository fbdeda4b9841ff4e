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
 * Pipes for a child's output where there are no {@link SelectablePipes}. They have names only while it starts. Every
 * method blocks.
 *
 * <p>They come second because, once the reader has gone, a child on Linux that opens {@code /dev/stderr} would wait for
 * another for ever.
 */
final class NamedPipes implements Closeable {
    private final Path directory;

    /** What keeps the names alive, and lets one end be opened before the other. */
    private final List<Closeable> scaffold = new ArrayList<>();

    private NamedPipes(Path directory) {
        this.directory = directory;
    }

    /** One for each descriptor; or null where the system offers no way. */
    static @Nullable NamedPipes tryMake(Set<Integer> descriptors) throws InterruptedException, IOException {
        if (Platform.IS_WINDOWS || descriptors.isEmpty()) {
            return null;
        }
        NamedPipes pipes = null;
        try {
            pipes = new NamedPipes(Files.createTempDirectory("asyncio-pipes").toAbsolutePath());
            pipes.make(descriptors);
            return pipes;
        } catch (IOException unsupported) {
            if (pipes != null) {
                pipes.close();
            }
            return null;
        }
    }

    private void make(Set<Integer> descriptors) throws IOException, InterruptedException {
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

    Path pathOf(int fd) {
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
