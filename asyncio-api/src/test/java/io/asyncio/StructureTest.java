package io.asyncio;

import io.asyncio.support.Layers;
import io.asyncio.support.PublicApi;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

final class StructureTest {
    private static final List<String> LAYERS = List.of(
            "io.asyncio.internal.tls",
            "io.asyncio.net",
            "io.asyncio.internal.log",
            "io.asyncio.internal.ambient",
            "io.asyncio.internal.jvm",
            "io.asyncio.internal.polling",
            "io.asyncio.internal.scheduler",
            "io.asyncio.internal.baton",
            "io.asyncio.internal.os",
            "io.asyncio.internal.diagnosis",
            "io.asyncio.internal.provider",
            "io.asyncio.internal.raw",
            "io.asyncio.internal.backend",
            "io.asyncio.internal.transport",
            "io.asyncio.internal.connect",
            "io.asyncio",
            "io.asyncio.sync",
            "io.asyncio.internal.flow",
            "io.asyncio.streams",
            "io.asyncio.internal.pipe",
            "io.asyncio.process",
            "io.asyncio.testing");

    @Test
    void eachPackageUsesOnlyTheLayersBelowIt() {
        Layers.assertOrder(
                LAYERS,
                "com\\.google\\.errorprone\\.annotations|org\\.junit\\.jupiter\\.api.*"
                        + "|io\\.grpc|io\\.(micrometer|opentelemetry)\\.context|org\\.slf4j");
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
