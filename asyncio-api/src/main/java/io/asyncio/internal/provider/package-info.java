/** How the library finds the module that has a real loop. Not for users. */
@NullMarked
package io.asyncio.internal.provider;

import org.jspecify.annotations.NullMarked;
