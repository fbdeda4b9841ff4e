package io.asyncio.netty;

import io.asyncio.support.PublicApi;
import java.io.IOException;
import org.junit.jupiter.api.Test;

final class StructureTest {
    @Test
    void thePublicApiIsTheListedOne() throws IOException {
        PublicApi.assertMatchesList();
    }
}
