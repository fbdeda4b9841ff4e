/** Opening connections and endpoints, listening, and servers, the same on every back end. Not for users. */
@NullMarked
package io.asyncio.internal.connect;

import org.jspecify.annotations.NullMarked;
