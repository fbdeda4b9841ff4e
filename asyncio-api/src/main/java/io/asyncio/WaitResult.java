package io.asyncio;

import java.util.Set;

/**
 * The futures of a wait, as they stood when it returned. Both sets keep the order in which they were given.
 *
 * @param done those that are done
 * @param pending the rest, which go on
 * @param <F> the type of the futures
 */
public record WaitResult<F extends Future<?>>(Set<F> done, Set<F> pending) {}
