package io.asyncio.net;

/**
 * When a protocol is told to pause and resume writing, in bytes that the kernel has not taken.
 *
 * @param low {@code resumeWriting} comes at or below this
 * @param high {@code pauseWriting} comes above this
 */
public record WriteBufferLimits(long low, long high) {
    /** 16 KiB and 64 KiB. */
    public static final WriteBufferLimits DEFAULT = ofHigh(64 * 1024);

    /**
     * 128 KiB and 512 KiB: the default under TLS. While half of the memory budget is in use, {@link #DEFAULT} applies in its
     * place.
     */
    public static final WriteBufferLimits TLS = ofHigh(512 * 1024);

    /** Checks that {@code 0 <= low <= high}. */
    public WriteBufferLimits {
        if (low < 0 || high < low) {
            throw new IllegalArgumentException(
                    "Write buffer limits need 0 <= low <= high, but low is " + low + " and high is " + high);
        }
    }

    /** The low mark is a quarter of {@code high}. With 0, any backlog pauses. */
    public static WriteBufferLimits ofHigh(long high) {
        return new WriteBufferLimits(high / 4, high);
    }

    /** The high mark is four times {@code low}. */
    public static WriteBufferLimits ofLow(long low) {
        return new WriteBufferLimits(low, low > Long.MAX_VALUE / 4 ? Long.MAX_VALUE : 4 * low);
    }
}
