package io.asyncio.netty;

import io.netty.channel.DefaultFileRegion;
import java.nio.channels.FileChannel;

/** A stretch of a file that stays the caller's. Netty's own region closes the file once it is sent. */
final class BorrowedFileRegion extends DefaultFileRegion {
    BorrowedFileRegion(FileChannel file, long position, long count) {
        super(file, position, count);
    }

    /** The native back ends reach into the JDK's own class for a descriptor, which a file in a zip, say, lacks. */
    static boolean suits(FileChannel file) {
        return file.getClass().getName().equals("sun.nio.ch.FileChannelImpl");
    }

    @Override
    protected void deallocate() {
        // The file is not ours to close.
    }
}
