package io.asyncio.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Holds the packages of the module whose tests are running to their order and their size. */
public final class Layers {
    private static final int MOST_FILES = 22;

    private Layers() {}

    /**
     * A package may use those before it, so there can be no cycle.
     *
     * @param outside matches the packages of other modules that any of them may use
     */
    public static void assertOrder(List<String> layers, String outside) {
        Set<String> packages = new TreeSet<>();
        for (JavaClass type : new ClassFileImporter().importPath("target/classes")) {
            packages.add(type.getPackageName());
            List<String> allowed = layers.subList(0, layers.indexOf(type.getPackageName()) + 1);
            for (Dependency use : type.getDirectDependenciesFromSelf()) {
                String target = use.getTargetClass().getBaseComponentType().getPackageName();
                assertTrue(
                        allowed.contains(target)
                                || target.matches("((javax?|jdk|org\\.jspecify)\\..*)?")
                                || target.matches(outside),
                        use.getDescription());
            }
        }
        assertEquals(new TreeSet<>(layers), packages);
    }

    public static void assertNoPiles(List<String> packages) {
        for (String name : packages) {
            String[] files =
                    new File("src/main/java", name.replace('.', '/')).list((folder, file) -> file.endsWith(".java"));
            assertTrue(files.length <= MOST_FILES, name + " has " + files.length + " files");
        }
    }
}
