/** What a loop has open, and what it waits for outside. Not for users. */
@NullMarked
package io.asyncio.internal.ledger;

import org.jspecify.annotations.NullMarked;
