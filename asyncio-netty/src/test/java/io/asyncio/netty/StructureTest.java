package io.asyncio.netty;

import io.asyncio.support.Layers;
import io.asyncio.support.PublicApi;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

final class StructureTest {
    private static final List<String> LAYERS = List.of(
            "io.asyncio.netty.internal.repair",
            "io.asyncio.netty.internal.loop",
            "io.asyncio.netty.internal.buffer",
            "io.asyncio.netty.internal.kernel",
            "io.asyncio.netty.internal.wire",
            "io.asyncio.netty.internal.socket",
            "io.asyncio.netty.internal.message",
            "io.asyncio.netty.internal.host",
            "io.asyncio.netty",
            "io.asyncio.netty.micrometer",
            "io.asyncio.netty.reactor",
            "io.asyncio.netty.internal.provider");

    @Test
    void eachPackageUsesOnlyTheLayersBelowIt() {
        Layers.assertOrder(
                LAYERS,
                "(io\\.netty|org\\.bouncycastle|io\\.micrometer|reactor)\\..*|org\\.reactivestreams|io\\.asyncio(?!\\.netty).*");
    }

    @Test
    void noPackageButTheRootIsAFlatPile() {
        Layers.assertNoPiles(
                LAYERS.stream().filter(name -> !name.equals("io.asyncio")).toList());
    }

    @Test
    void thePublicApiIsTheListedOne() throws IOException {
        PublicApi.assertMatchesList();
    }
}
