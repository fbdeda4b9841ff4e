/** The command line of the demos. Each demo has a package of its own below this one. */
@NullMarked
package io.asyncio.examples;

import org.jspecify.annotations.NullMarked;
