package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.support.Facility.POSIX;
import static io.asyncio.support.OnAnyLoop.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.asyncio.process.Pipes;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Needs;
import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Needs(POSIX)
final class SignalHandlersTest {
    /** Each of these programs waits until its standard input ends, or a signal ends it. */
    private static void announceAndWait(String text) throws IOException {
        System.out.println(text);
        Pipes.standardInput().readAll();
    }

    private static void send(String signal, ChildJvm child) throws Exception {
        String command = "kill -s " + signal + " " + child.process().pid();
        assertEquals(0, new ProcessBuilder("/bin/sh", "-c", command).start().waitFor());
    }

    static final class Counting {
        @SuppressWarnings("ReferenceEquality")
        public static void main(String[] arguments) throws Exception {
            ContextVar<String> name = new ContextVar<>("name");
            int[] calls = {0};
            Virtual.run(() -> {
                EventLoop loop = getRunningLoop();
                loop.addSignalHandler("USR1", () -> System.out.println("replaced"));
                name.set("then");
                loop.addSignalHandler("SIGUSR1", () -> {
                    System.out.println("call " + ++calls[0] + ": " + name.get() + ", " + (getRunningLoop() == loop));
                    throw new IOException("oops");
                });
                name.set("now");
                loop.setExceptionHandler((unused, report) -> System.out.println("reported " + calls[0]));
                announceAndWait("ready");
            });
        }
    }

    @Test
    @Tag("G1")
    void eachSignalRunsTheLatestHandlerOnTheLoopInItsContextThoughItThrows() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), Counting.class)) {
            child.awaitOutput("ready");
            send("USR1", child);
            child.awaitOutput("call 1: then, true\nreported 1");
            send("USR1", child);
            child.awaitOutput("call 2: then, true\nreported 2");
            assertFalse(child.output().contains("replaced"));
        }
    }

    static final class HandlingOnce {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> {
                EventLoop loop = getRunningLoop();
                Future<Void> signalled = loop.createFuture();
                loop.addSignalHandler(arguments[0], () -> signalled.setResult(null));
                Pipes.standardInput();
                System.out.println("ready");
                try {
                    await(signalled);
                    announceAndWait("handled, removed: " + loop.removeSignalHandler(arguments[0]) + " "
                            + loop.removeSignalHandler(arguments[0]));
                } catch (CancelledError interrupted) {
                    System.out.println("cancelled");
                }
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "TERM"})
    @Tag("G1")
    @Tag("A6")
    void aHandlerTakesTheSignalFromTheRunUntilItIsRemoved(String signal) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), HandlingOnce.class, signal)) {
            child.awaitOutput("ready");
            assumeFalse(child.output().contains("will never run"), "The tests were started with it ignored");
            send(signal, child);
            child.awaitOutput("handled, removed: true false");
            assertFalse(child.output().contains("cancelled"));
            send(signal, child);
            assertEquals(signal.equals("INT") ? 130 : 143, child.awaitExit());
            assertTrue(child.output().contains("cancelled"), child.output());
        }
    }

    static final class TwoLoops {
        public static void main(String[] arguments) throws Exception {
            try (EventLoop first = new VirtualLoop()) {
                first.addSignalHandler("TERM", first::stop);
                try (EventLoop second = new VirtualLoop()) {
                    second.addSignalHandler("TERM", second::stop);
                    System.out.println("both listen");
                    second.runForever();
                    first.runForever();
                }
                System.out.println("one listens");
                first.runForever();
            }
            System.out.println("none listens");
            System.in.readAllBytes();
        }
    }

    @Test
    @Tag("G1")
    void everyLoopGetsTheSignalAndClosingTheLastRestoresTheDefault() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), TwoLoops.class)) {
            for (String stage : List.of("both listen", "one listens", "none listens")) {
                child.awaitOutput(stage);
                send("TERM", child);
            }
            assertEquals(143, child.awaitExit());
        }
    }

    @Test
    @Tag("G2")
    void unknownAndReservedSignalsAndOtherThreadsAreRefused() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            for (String reserved : List.of("KILL", "STOP", "SEGV", "USR2")) {
                assertFails(
                        IllegalArgumentException.class,
                        "SIG" + reserved + " cannot have a handler",
                        () -> loop.addSignalHandler(reserved, () -> {}));
                assertFalse(loop.removeSignalHandler(reserved));
            }
            assertFails(IllegalArgumentException.class, "no signal '99'", () -> loop.addSignalHandler("99", () -> {}));
            assertFails(IllegalArgumentException.class, "no signal 'x'", () -> loop.removeSignalHandler("x"));
            assertFails(
                    IllegalStateException.class,
                    "callSoonThreadsafe",
                    () -> toThread(() -> loop.addSignalHandler("USR1", () -> {})));
        });
    }
}
