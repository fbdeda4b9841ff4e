/** An ordinary Netty HTTP app, with one route written as a task. */
@NullMarked
package io.asyncio.examples.gateway;

import org.jspecify.annotations.NullMarked;
