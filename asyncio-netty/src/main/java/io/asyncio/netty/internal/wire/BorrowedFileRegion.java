package io.asyncio.netty.internal.wire;

import io.netty.channel.Channel;
import io.netty.channel.DefaultFileRegion;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;

/** A stretch of a file that stays the caller's. Netty's own region closes the file once it is sent. */
final class BorrowedFileRegion extends DefaultFileRegion {
    private final FileChannel file;
    private final Consumer<IOException> whenUnreadable;

    BorrowedFileRegion(FileChannel file, long position, long count, Consumer<IOException> whenUnreadable) {
        super(file, position, count);
        this.file = file;
        this.whenUnreadable = whenUnreadable;
    }

    /**
     * The native back ends reach into the JDK's own class for a descriptor, which a file in a zip, say, lacks. And
     * io_uring reads the file some time after {@link #open}, too late for that to vouch for it.
     */
    static boolean suits(FileChannel file, Channel channel) {
        return file.getClass().getName().equals("sun.nio.ch.FileChannelImpl")
                && !channel.getClass().getSimpleName().startsWith("IoUring");
    }

    /**
     * Every back end calls this before each try. It is the last chance to reset the connection: Netty answers a failed
     * write with an end of stream, and the peer would take a part of the file for the whole.
     */
    @Override
    public void open() throws IOException {
        try {
            if (file.read(ByteBuffer.allocate(1), position() + count() - 1) != 1) {
                throw new EOFException("it has shrunk to less than " + (position() + count()) + " bytes");
            }
        } catch (IOException cause) {
            whenUnreadable.accept(cause);
            throw cause;
        }
    }

    @Override
    protected void deallocate() {
        // The file is not ours to close.
    }
}
