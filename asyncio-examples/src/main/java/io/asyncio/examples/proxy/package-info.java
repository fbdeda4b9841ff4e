/** A TCP proxy, with back-pressure and half-close in both directions. */
@NullMarked
package io.asyncio.examples.proxy;

import org.jspecify.annotations.NullMarked;
