/** The loops' figures as Micrometer's meters. It needs {@code io.micrometer:micrometer-core}. */
@NullMarked
package io.asyncio.netty.micrometer;

import org.jspecify.annotations.NullMarked;
