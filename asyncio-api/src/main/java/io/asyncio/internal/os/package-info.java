/** What a loop needs of the process: its exit, signals, threads, name look-ups and a selector. Not for users. */
@NullMarked
package io.asyncio.internal.os;

import org.jspecify.annotations.NullMarked;
