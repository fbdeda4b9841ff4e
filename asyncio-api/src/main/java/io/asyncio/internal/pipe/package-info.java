/** Wires over pipes and the JDK's blocking streams, and the launching of children. Not for users. */
@NullMarked
package io.asyncio.internal.pipe;

import org.jspecify.annotations.NullMarked;
