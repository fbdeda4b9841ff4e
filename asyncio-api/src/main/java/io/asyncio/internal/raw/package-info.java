/** Readiness callbacks and the {@code sock…} calls, on channels that stay the user's. Not for users. */
@NullMarked
package io.asyncio.internal.raw;

import org.jspecify.annotations.NullMarked;
