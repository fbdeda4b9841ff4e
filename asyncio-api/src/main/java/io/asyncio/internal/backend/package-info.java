/**
 * The one seam to a back end, which is closed to third parties. A {@link Backend} has a {@link Network}, whose
 * {@link Wire}s only move bytes and messages; order, flow control and how a stream ends are decided above.
 *
 * <p>Calls into a network, a listener or a wire, and their calls back, are made on the loop's own thread, never on a
 * task's. Only a wire's accessors may be called by any holder of the baton.
 */
@NullMarked
package io.asyncio.internal.backend;

import org.jspecify.annotations.NullMarked;
