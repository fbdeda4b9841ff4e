package io.asyncio.process;

import io.asyncio.net.BaseProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Handles one child process. {@code connectionMade} is first, and {@code connectionLost} last, once the child has
 * exited and every pipe has ended. Between them {@code processExited} has no fixed place: data can follow it.
 *
 * <p>Pipes are named by the child's descriptors: 0 for its input, 1 for its output and 2 for its errors.
 * {@code pauseWriting} and {@code resumeWriting} are about its input. An exception from a callback is reported, and
 * closes the transport, which kills the child.
 */
public interface SubprocessProtocol extends BaseProtocol {
    /** The first callback. The child has started. */
    default void connectionMade(SubprocessTransport transport) throws Exception {}

    /** The child wrote to descriptor {@code fd}. The array is the protocol's to keep. */
    default void pipeDataReceived(int fd, byte[] data) throws Exception {}

    /** The pipe for {@code fd} has ended, by a failure unless {@code cause} is null. */
    default void pipeConnectionLost(int fd, @Nullable Throwable cause) throws Exception {}

    /** The child has exited, and {@link SubprocessTransport#returnCode} says how. */
    default void processExited() throws Exception {}
}
