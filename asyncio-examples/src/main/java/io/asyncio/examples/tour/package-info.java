/** The programs of the tutorial. Each takes a loop, or is the main task of one. */
@NullMarked
package io.asyncio.examples.tour;

import org.jspecify.annotations.NullMarked;
