/** What watches the loops from outside, and makes failures readable. Not for users. */
@NullMarked
package io.asyncio.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
