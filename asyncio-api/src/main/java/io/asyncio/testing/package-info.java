/** The test kit: {@link io.asyncio.testing.VirtualLoop} runs unchanged code with no waiting. */
@NullMarked
package io.asyncio.testing;

import org.jspecify.annotations.NullMarked;
