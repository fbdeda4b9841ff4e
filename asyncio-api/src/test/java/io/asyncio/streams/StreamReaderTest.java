package io.asyncio.streams;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import io.asyncio.Awaitable;
import io.asyncio.Task;
import io.asyncio.net.Transport;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A reader that is fed by hand. */
class StreamReaderTest {
    private final StreamReader reader = new StreamReader(8);

    private void feed(String text) {
        reader.feedData(bytes(text));
    }

    private static StreamReader ended(String text) {
        StreamReader ended = new StreamReader(8);
        ended.feedData(bytes(text));
        ended.feedEof();
        return ended;
    }

    private static Task<byte[]> waiting(Awaitable<byte[]> read) {
        Task<byte[]> task = createTask(read);
        sleep(Duration.ZERO);
        assertFalse(task.isDone());
        return task;
    }

    @Test
    void atTheEndWithNothingBuffered() throws Exception {
        Virtual.run(() -> {
            assertNull(ended("").read(1));
            assertNull(ended("").readLine());
            assertEquals("", text(ended("").readAll()));
            var until =
                    assertThrows(IncompleteReadException.class, () -> ended("").readUntil(bytes(";")));
            assertEquals(OptionalInt.empty(), until.expected());
            var exactly =
                    assertThrows(IncompleteReadException.class, () -> ended("").readExactly(3));
            assertEquals(OptionalInt.of(3), exactly.expected());
            assertEquals(0, until.partial().length + exactly.partial().length);
        });
    }

    @Test
    void atTheEndWithAPartBuffered() throws Exception {
        Virtual.run(() -> {
            assertEquals("ab", text(ended("ab").read(9)));
            assertEquals("ab", text(ended("ab").readAll()));
            assertEquals("ab", text(ended("ab").readLine()));
            StreamReader one = ended("ab");
            StreamReader two = ended("ab");
            assertEquals(
                    "ab",
                    text(assertThrows(IncompleteReadException.class, () -> one.readUntil(bytes(";")))
                            .partial()));
            assertEquals(
                    "ab",
                    text(assertThrows(IncompleteReadException.class, () -> two.readExactly(3))
                            .partial()));
            assertTrue(one.atEof() && two.atEof());
        });
    }

    @Test
    void theLimitBindsOnlySearchesAndReadUntilKeepsTheBytes() throws Exception {
        String data = "0123456789;";
        Virtual.run(() -> {
            assertEquals(data, text(ended(data).read(99)));
            assertEquals(data, text(ended(data).readExactly(11)));
            feed(data);
            assertEquals(
                    10,
                    assertThrows(LimitOverrunException.class, () -> reader.readUntil(bytes(";")))
                            .consumed());
            assertEquals(
                    10,
                    assertThrows(LimitOverrunException.class, () -> reader.readUntil(bytes("!!")))
                            .consumed());
            assertThrows(LimitOverrunException.class, () -> reader.readAll(10));
            reader.feedEof();
            assertEquals(data, text(reader.readAll(11)));
        });
    }

    @Test
    void readAllRefusesMoreThan64MiB() throws Exception {
        Virtual.run(() -> {
            reader.feedData(new byte[(64 << 20) + 1]);
            assertTrue(assertThrows(LimitOverrunException.class, reader::readAll)
                    .getMessage()
                    .contains("67108864"));
        });
    }

    @Test
    void aReadCancelledInThePassThatBringsItsDataLosesNothing() throws Exception {
        Virtual.run(() -> {
            for (Awaitable<byte[]> read : List.<Awaitable<byte[]>>of(
                    () -> reader.read(9),
                    reader::readAll,
                    reader::readLine,
                    () -> reader.readExactly(3),
                    () -> reader.readUntil(bytes("\n")))) {
                Task<byte[]> task = waiting(read);
                feed("ab\n");
                task.cancel();
                waitAll(List.of(task));
                assertTrue(task.isCancelled());
                assertEquals("ab\n", text(reader.read(100)));
            }
        });
    }

    @Test
    @Tag("M1")
    void readingNothingIsImmediateAndNonsenseIsRefused() throws Exception {
        assertThrows(IllegalArgumentException.class, () -> new StreamReader(0));
        assertThrows(IllegalStateException.class, () -> reader.read(0), "outside a task");
        Virtual.run(() -> {
            assertEquals(0, reader.read(0).length + reader.readExactly(0).length);
            assertThrows(IllegalArgumentException.class, () -> reader.read(-1));
            assertThrows(IllegalArgumentException.class, () -> reader.readExactly(-1));
            assertThrows(IllegalArgumentException.class, () -> reader.readUntil());
            assertThrows(IllegalArgumentException.class, () -> reader.readUntil(bytes(";"), bytes("")));
            assertFalse(reader.atEof());
            assertFalse(ended("x").atEof());
            assertThrows(IllegalStateException.class, () -> ended("").feedData(bytes("x")));
        });
    }

    @Test
    @Tag("M1")
    void theSeparatorThatEndsFirstWinsThoughItComesInPieces() throws Exception {
        Virtual.run(() -> {
            assertEquals("abc", text(ended("abcde").readUntil(bytes("abcd"), bytes("bc"))));
            assertEquals("abc", text(ended("abcde").readUntil(bytes("d"), bytes("abc"))));
            Task<byte[]> task = waiting(() -> reader.readUntil(bytes("\r\n\r\n")));
            for (char each : "12345\r\n8\r\n\r\n".toCharArray()) {
                assertFalse(task.isDone());
                feed("" + each);
                sleep(Duration.ofMillis(1));
            }
            assertEquals("12345\r\n8\r\n\r\n", text(task.resultNow()));
        });
    }

    @Test
    @Tag("M2")
    void anOverlongLineCostsThatLineAlone() throws Exception {
        Virtual.run(() -> {
            feed("123456789\nnext\n123456789");
            assertTrue(assertThrows(LimitOverrunException.class, reader::readLine)
                    .getMessage()
                    .contains("streamLimit"));
            assertEquals("next\n", text(reader.readLine()));
            assertThrows(LimitOverrunException.class, reader::readLine);
            feed("the rest");
            reader.feedEof();
            assertTrue(reader.atEof());
            assertNull(reader.readLine());
        });
    }

    @Test
    @Tag("M3")
    void theTransportPausesAboveTwiceTheLimitAndResumesAtTheLimit() throws Exception {
        Transport transport = mock(Transport.class);
        Virtual.run(() -> {
            reader.setTransport(transport);
            reader.feedData(new byte[16]);
            verifyNoInteractions(transport);
            feed("x");
            feed("y");
            verify(transport).pauseReading();
            reader.readExactly(9);
            verify(transport, never()).resumeReading();
            reader.readExactly(1);
            verify(transport).resumeReading();

            reader.feedData(new byte[20]);
            verify(transport, times(2)).pauseReading();
            waiting(() -> reader.readExactly(100));
            verify(transport, times(2)).resumeReading();
        });
    }

    @Test
    @Tag("M4")
    void aSecondReaderMayTakeBufferedBytesFromUnderTheFirst() throws Exception {
        Virtual.run(() -> {
            feed("abcde");
            Task<byte[]> first = waiting(reader::readLine);
            assertEquals("abcd", text(reader.read(4)));
            feed("\nxyz\n");
            assertEquals("e\n", text(first.await()));
        });
    }

    @Test
    @Tag("M4")
    void aWaitingSearchStartsAfreshAfterAnotherReaderDropsALine() throws Exception {
        Virtual.run(() -> {
            feed("abcde");
            Task<byte[]> first = waiting(reader::readLine);
            feed("fghij\nx\nyyyyy\n");
            assertThrows(LimitOverrunException.class, reader::readLine);
            assertEquals("x\n", text(first.await()));
        });
    }

    @Test
    @Tag("M4")
    void aCancelledReaderHoldsItsPlaceUntilItHasRun() throws Exception {
        Virtual.run(() -> {
            waiting(reader::readLine).cancel();
            assertThrows(IllegalStateException.class, reader::readLine);
            getRunningLoop().callSoon(() -> feed("x\n"));
            sleep(Duration.ZERO);
            assertEquals("x\n", text(reader.readLine()));
        });
    }

    @Test
    @Tag("M6")
    void aFailureWakesTheReaderAndIsNeverAnEnd() throws Exception {
        Virtual.run(() -> {
            Task<byte[]> task = waiting(reader::readAll);
            IOException failure = new IOException("reset");
            feed("part");
            reader.setException(failure);
            reader.feedEof();
            assertSame(failure, assertThrows(IOException.class, task::await));
            assertSame(failure, reader.exception());
            assertEquals("part", text(reader.read(9)));
            assertFalse(reader.atEof());
        });
    }

    @Test
    void fedBytesAreCopiedAndReadBytesAreTheCallers() throws Exception {
        Virtual.run(() -> {
            byte[] fed = bytes("ab");
            reader.feedData(fed);
            fed[0] = 'x';
            byte[] read = reader.read(2);
            feed("cd");
            assertEquals("ab", text(read));
        });
    }
}
