package io.asyncio;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.asyncio.support.PublicApi;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

final class StructureTest {
    /** A package may use those before it, so there can be no cycle. */
    private static final List<String> LAYERS = List.of(
            "io.asyncio.internal.tls",
            "io.asyncio.net",
            "io.asyncio.internal.runtime",
            "io.asyncio",
            "io.asyncio.sync",
            "io.asyncio.internal.transport",
            "io.asyncio.streams",
            "io.asyncio.process",
            "io.asyncio.testing");

    @Test
    void eachPackageUsesOnlyTheJdkAndTheLayersBelowIt() {
        Set<String> packages = new TreeSet<>();
        for (JavaClass type : new ClassFileImporter().importPath("target/classes")) {
            packages.add(type.getPackageName());
            List<String> allowed = LAYERS.subList(0, LAYERS.indexOf(type.getPackageName()) + 1);
            for (Dependency use : type.getDirectDependenciesFromSelf()) {
                String target = use.getTargetClass().getBaseComponentType().getPackageName();
                assertTrue(
                        allowed.contains(target) || target.matches("((javax?|jdk|org\\.jspecify)\\..*)?"),
                        use.getDescription());
            }
        }
        assertEquals(new TreeSet<>(LAYERS), packages);
    }

    @Test
    void thePublicApiIsTheListedOne() throws IOException {
        PublicApi.assertMatchesList();
    }
}
