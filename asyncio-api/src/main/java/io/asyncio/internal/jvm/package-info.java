/** Virtual threads, as far as each JDK allows. */
@NullMarked
package io.asyncio.internal.jvm;

import org.jspecify.annotations.NullMarked;
