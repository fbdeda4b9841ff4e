package io.asyncio.support;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class FacilityTest {
    /** A probe that broke would switch tests off in silence. */
    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(OS.LINUX)
    void linuxLacksNothing(Facility facility) {
        assertTrue(facility.isPresent());
    }
}
