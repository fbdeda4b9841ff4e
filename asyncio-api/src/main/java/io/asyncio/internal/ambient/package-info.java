/** Carries what other libraries keep in thread-locals, such as log fields and trace ids, to where scheduled work runs. */
@NullMarked
package io.asyncio.internal.ambient;

import org.jspecify.annotations.NullMarked;
