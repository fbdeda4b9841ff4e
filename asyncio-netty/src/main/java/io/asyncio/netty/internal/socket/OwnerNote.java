package io.asyncio.netty.internal.socket;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A file beside a Unix socket's, which says whose that is. Its lines are the identity of the socket's file, the id of
 * the process, and when that started, since ids are used again. Whatever goes wrong with it, the socket's file stays.
 */
final class OwnerNote {
    private OwnerNote() {}

    /** Names this process as the owner of {@code socket}. */
    static void write(Path socket, BasicFileAttributes file) {
        ProcessHandle self = ProcessHandle.current();
        try {
            List<String> lines = List.of(
                    identityOf(file), Long.toString(self.pid()), startOf(self).orElseThrow(IOException::new));
            remove(socket);
            // A new file, so as not to follow a link that someone has left in a shared directory.
            Files.write(beside(socket), lines, StandardOpenOption.CREATE_NEW);
        } catch (IOException noNote) {
            // The server works without one. After a crash, its successor asks for the file to be deleted.
        }
    }

    static boolean showsOwnerGone(Path socket, BasicFileAttributes file) {
        try {
            List<String> lines = Files.readAllLines(beside(socket));
            if (lines.size() != 3 || !lines.get(0).equals(identityOf(file))) {
                return false;
            }
            Optional<ProcessHandle> process = ProcessHandle.of(Long.parseLong(lines.get(1)));
            return process.isEmpty()
                    || startOf(process.get())
                            .filter(start -> !start.equals(lines.get(2)))
                            .isPresent();
        } catch (IOException | NumberFormatException noNote) {
            return false;
        }
    }

    static void remove(Path socket) throws IOException {
        Files.deleteIfExists(beside(socket));
    }

    private static Path beside(Path socket) {
        return socket.resolveSibling(socket.getFileName() + ".asyncio-owner");
    }

    /** Windows has no file keys, and other systems use them again. */
    private static String identityOf(BasicFileAttributes file) {
        return file.fileKey() + " " + file.creationTime();
    }

    private static Optional<String> startOf(ProcessHandle process) {
        return process.info().startInstant().map(Instant::toString);
    }
}
