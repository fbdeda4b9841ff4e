/** Turns PEM files into an {@code SSLContext}. Not API. */
@NullMarked
package io.asyncio.internal.tls;

import org.jspecify.annotations.NullMarked;
