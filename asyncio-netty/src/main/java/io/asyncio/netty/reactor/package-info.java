/** Tasks as Reactor's publishers, and the other way round. It needs {@code io.projectreactor:reactor-core}. */
@NullMarked
package io.asyncio.netty.reactor;

import org.jspecify.annotations.NullMarked;
