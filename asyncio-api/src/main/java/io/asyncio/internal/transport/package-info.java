/**
 * Transports and servers, the same on every loop. Not for users. An implementation provides a {@link Network}, whose
 * {@link Wire}s only move bytes; order, flow control and closing are decided here.
 *
 * <p>Calls into a network, a listener or a wire, and their calls back, are made on the loop's own thread, never on a
 * task's. Only a wire's accessors may be called by any holder of the baton.
 */
@NullMarked
package io.asyncio.internal.transport;

import org.jspecify.annotations.NullMarked;
