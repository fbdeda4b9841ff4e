package io.asyncio;

import static io.asyncio.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

final class ExceptionGroupTest {
    private final Exception arithmetic = new ArithmeticException("zero");
    private final Exception nestedIo = new EOFException();
    private final Exception nestedState = new IllegalStateException();
    private final Exception io = new IOException();
    private final ExceptionGroup inner = new ExceptionGroup("inner", List.of(nestedIo, nestedState));
    private final ExceptionGroup group = new ExceptionGroup("outer", List.of(arithmetic, inner, io));

    @Test
    void findGivesTheFirstMatchDepthFirst() {
        assertEquals(Optional.of(nestedIo), group.find(IOException.class));
        assertEquals(Optional.empty(), group.find(Error.class));
    }

    @Test
    void splitKeepsTheShape() {
        ExceptionGroup.Split split = group.split(IOException.class);

        assertEquals(List.of(List.of(nestedIo), io), shape(split.matching()));
        assertEquals(List.of(arithmetic, List.of(nestedState)), shape(split.rest()));
    }

    @Test
    void anEmptySideOfASplitIsNull() {
        assertNull(group.split(Error.class).matching());
        assertNull(group.split(Exception.class).rest());
    }

    @Test
    void itsMessageAndStackTraceShowTheFailures() {
        assertEquals("outer: java.lang.ArithmeticException: zero and 3 more", group.getMessage());
        assertEquals(group.exceptions(), List.of(group.getSuppressed()));
    }

    @Test
    void itsMessageNamesTheFirstRealFailureAtAnyDepth() {
        ExceptionGroup deep = inner;
        for (int depth = 0; depth < 20_000; depth++) {
            deep = new ExceptionGroup("level", List.of(deep));
        }

        assertEquals("top: java.io.EOFException and 2 more", new ExceptionGroup("top", List.of(deep, io)).getMessage());
    }

    @Test
    void itCannotBeEmpty() {
        assertFails(IllegalArgumentException.class, () -> new ExceptionGroup("none", List.of()), "at least one");
    }

    private static Object shape(Throwable failure) {
        return failure instanceof ExceptionGroup nested
                ? nested.exceptions().stream().map(ExceptionGroupTest::shape).toList()
                : failure;
    }
}
