package io.asyncio.netty.internal.message;

import io.asyncio.netty.MessageStream;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The latest user events of a {@link MessageStream}'s codecs. Some hold buffers, as that of an HTTP upgrade does, so it
 * has a reference of its own to each, and to the one last taken.
 */
final class MessageEvents {
    private static final int MOST = 16;

    private final ArrayDeque<Object> kept = new ArrayDeque<>(0);
    private @Nullable Object lent;

    void add(Object event) {
        if (kept.size() == MOST) {
            ReferenceCountUtil.safeRelease(kept.removeFirst());
        }
        kept.addLast(ReferenceCountUtil.retain(event));
    }

    /** The oldest that is wanted, which stays usable until the next is taken. */
    @Nullable
    Object take(Predicate<Object> wanted) {
        for (Iterator<Object> each = kept.iterator(); each.hasNext(); ) {
            Object event = each.next();
            if (wanted.test(event)) {
                each.remove();
                ReferenceCountUtil.safeRelease(lent);
                lent = event;
                return event;
            }
        }
        return null;
    }

    boolean holdsBuffers() {
        for (Object event : kept) {
            if (event instanceof ReferenceCounted) {
                return true;
            }
        }
        return lent instanceof ReferenceCounted;
    }

    void release() {
        kept.forEach(ReferenceCountUtil::safeRelease);
        kept.clear();
        ReferenceCountUtil.safeRelease(lent);
        lent = null;
    }
}
