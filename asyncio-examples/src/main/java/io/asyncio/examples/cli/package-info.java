/** What the demos' commands share. */
@NullMarked
package io.asyncio.examples.cli;

import org.jspecify.annotations.NullMarked;
