package io.asyncio.conformance;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.testing.VirtualLoop;
import java.io.BufferedReader;
import java.io.StringReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

final class ConformanceTest {
    private static final String NAP = """
            {"name":"nap","program":[[1,"sleep",2]],"trace":["2 1 -","2 idle 0","2 f0 pending","2 f1 pending","2 f2 pending","2 main 0"]}
            """;

    private record Virtual(VirtualLoop loop) implements LoopUnderTest {
        @Override
        public void runUntilIdle() throws InterruptedException {
            loop.runUntilIdle();
        }
    }

    @Test
    @Timeout(value = 15, unit = MINUTES)
    void everyScenarioGivesTheTraceOfCPython() throws Exception {
        Conformance.check(() -> new Virtual(new VirtualLoop()));
    }

    @Test
    void aFalsifiedTraceFailsWithTheNameAndTheFirstLineThatDiffers() throws Exception {
        assertEquals(1, check(NAP));

        assertEquals(
                "1 of 2 scenarios differ from CPython:\nnap, line 2: CPython has <3 idle 0>, we have <2 idle 0>",
                failureOf(NAP + NAP.replace("2 idle", "3 idle")));
    }

    @Test
    void aTraceWithALineTooFewOrTooManyFails() {
        assertTrue(failureOf(NAP.replace(",\"2 main 0\"", "")).endsWith("CPython has no more, we have <2 main 0>"));
        assertTrue(failureOf(NAP.replace("main 0\"", "main 0\",\"2 x\"")).endsWith("<2 x>, we have no more"));
    }

    @Test
    void anEmptyFileFails() {
        assertEquals("There are no scenarios to run", failureOf(""));
    }

    @Test
    void anUnknownOpFailsEvenWhereTheProgramWouldCatchThat() {
        String failure = failureOf(NAP.replace("[1,\"sleep\",2]", "[1,\"try\",[[2,\"levitate\"]],\"any\",[],[]]"));

        assertTrue(failure.startsWith("nap ") && failure.endsWith("Step 2 has the unknown op levitate"), failure);
    }

    private static int check(String file) throws Exception {
        return Conformance.check(new BufferedReader(new StringReader(file)), () -> new Virtual(new VirtualLoop()));
    }

    private static String failureOf(String file) {
        return assertThrows(AssertionError.class, () -> check(file)).getMessage();
    }
}
