/** What must be public for the service loader. Not for users. */
@NullMarked
package io.asyncio.netty.internal;

import org.jspecify.annotations.NullMarked;
