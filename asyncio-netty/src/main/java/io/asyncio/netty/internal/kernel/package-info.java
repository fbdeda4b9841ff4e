/** A socket's direct writes, its close, its failures and its addresses, alike on every back end. Not for users. */
@NullMarked
package io.asyncio.netty.internal.kernel;

import org.jspecify.annotations.NullMarked;
