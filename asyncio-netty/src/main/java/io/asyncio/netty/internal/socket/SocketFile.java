package io.asyncio.netty.internal.socket;

import io.asyncio.internal.os.Platform;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The file of a Unix server. On Linux a refused connect shows that its server has gone. Other systems also refuse while
 * a live server's backlog is full, so there only an {@link OwnerNote} can show it.
 */
final class SocketFile {
    private static final int TYPE_BITS = 0xF000;
    private static final int SOCKET = 0xC000;

    private final Path path;
    private final @Nullable Object identity;
    private boolean removed;

    /** The file that a bind has just made. */
    SocketFile(Path path) throws IOException {
        this.path = path;
        BasicFileAttributes made = attributes(path);
        this.identity = made.fileKey();
        if (!Platform.IS_LINUX) {
            OwnerNote.write(path, made);
        }
    }

    /** Removes the file of a server that has gone, and refuses any other. */
    static void clearIfStale(UnixDomainSocketAddress address) throws IOException {
        Path path = address.getPath();
        try {
            if (!isSocket(path)) {
                throw new BindException("that file exists, and is not a socket");
            }
        } catch (NoSuchFileException free) {
            return;
        }
        if (!Platform.IS_LINUX && !OwnerNote.showsOwnerGone(path, attributes(path))) {
            throw new BindException("Address already in use, perhaps by a running server, which this system cannot"
                    + " rule out; if there is none, delete the file");
        }
        if (isListening(address)) {
            throw new BindException("Address already in use by a running server");
        }
        Files.deleteIfExists(path);
    }

    /** A live server sees a client that leaves at once. With a full backlog the connect fails in another way. */
    private static boolean isListening(UnixDomainSocketAddress address) throws IOException {
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            probe.configureBlocking(false);
            probe.connect(address);
            return true;
        } catch (ConnectException nobodyListens) {
            return false;
        }
    }

    private static boolean isSocket(Path path) throws IOException {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix")
                ? ((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & TYPE_BITS) == SOCKET
                : attributes(path).isOther();
    }

    private static BasicFileAttributes attributes(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    }

    /** Best called while the socket is open, for until then no other file can be given the same identity. */
    void removeIfOurs() {
        if (removed) {
            return;
        }
        removed = true;
        try {
            if (Objects.equals(attributes(path).fileKey(), identity)) {
                if (!Platform.IS_LINUX) {
                    // First, while the socket's file still keeps a successor from writing its own.
                    OwnerNote.remove(path);
                }
                Files.delete(path);
            }
        } catch (IOException goneOrOutOfReach) {
            // A file that stays is stale, and the next server replaces it.
        }
    }
}
