package io.asyncio.netty.internal.buffer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only an error that escapes Netty's pipeline, for lack of memory, gets here, and no socket test can time that. */
final class SpareBufferTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoanThatNettyReleasesAfterItsReturnIsNotLost(boolean lentAgain) {
        SpareBuffer spare = new SpareBuffer(64);
        ByteBuf lent = spare.lend(UnpooledByteBufAllocator.DEFAULT, 64);
        spare.takeBack(lent);
        lent.release();
        if (lentAgain) {
            assertSame(lent, spare.lend(UnpooledByteBufAllocator.DEFAULT, 64));
            lent.release();
        }
        spare.close();
        assertEquals(0, lent.refCnt());
    }
}
