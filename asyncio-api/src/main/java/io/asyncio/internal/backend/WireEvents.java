package io.asyncio.internal.backend;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a wire tells its transport, and the one thing that it may ask. */
public interface WireEvents {
    /**
     * Input arrived.
     *
     * @param inBatch whether {@link #readComplete} is sure to follow in this pass
     */
    void received(Arrival arrival, boolean inBatch);

    /** The batch of input is over, so the replies to it may leave. */
    void readComplete();

    /** The batch has brought much and may go on, so a pause cannot wait for its end. */
    void batchIsLong();

    /** Someone else is about to write to the wire or to close it, and must not overtake those replies. */
    void othersWrite();

    /** The peer ended its output: in good order, or else with a {@code flaw} that makes it a cut. */
    void inputEnded(@Nullable IOException flaw);

    /** What the wire holds has changed: the kernel took output, or a codec kept input. */
    void progressed();

    /** Output was lost. */
    void sendFailed(Throwable cause);

    /** Nothing more will come, and nothing more can be sent. */
    void wireEnded(@Nullable Throwable cause);

    /** Whether there is output that the wire has not been given. */
    boolean hasQueued();
}
