/** The services that this module provides. Not for users. */
@NullMarked
package io.asyncio.netty.internal.provider;

import org.jspecify.annotations.NullMarked;
