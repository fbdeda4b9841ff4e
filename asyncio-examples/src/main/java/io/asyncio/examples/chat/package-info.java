/** A chat server made of protocol classes. */
@NullMarked
package io.asyncio.examples.chat;

import org.jspecify.annotations.NullMarked;
