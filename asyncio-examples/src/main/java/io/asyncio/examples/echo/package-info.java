/** Echo servers and clients: as protocols, as streams, and inside a plain Netty app. */
@NullMarked
package io.asyncio.examples.echo;

import org.jspecify.annotations.NullMarked;
