package io.asyncio.internal.log;

/** Lets a failure cross threads and frames as itself. */
public final class Failures {
    private Failures() {}

    /** Throws {@code failure} unwrapped. Write {@code throw rethrow(e)}, where the signature admits its type. */
    public static RuntimeException rethrow(Throwable failure) {
        return Failures.<RuntimeException>throwAs(failure);
    }

    @SuppressWarnings("unchecked")
    private static <X extends Throwable> RuntimeException throwAs(Throwable failure) throws X {
        throw (X) failure;
    }
}
