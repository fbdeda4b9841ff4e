package io.asyncio.process;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.withTimeout;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.asyncio.Action;
import io.asyncio.net.Protocol;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.support.Virtual;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

final class StandardStreamsTest extends OnAnyLoop {
    static final class NumberLines {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(NumberLines::run);
            System.out.println("still open");
        }

        static void run() throws IOException {
            StreamReader in = Pipes.standardInput();
            StreamWriter out = Pipes.standardOutput();
            int number = 0;
            for (byte[] line; (line = in.readLine()) != null; ) {
                out.write(bytes(++number + " "));
                out.write(line);
                out.drain();
            }
        }
    }

    static final class GiveUpOnInput {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> {
                try {
                    withTimeout(ofMillis(100), () -> Pipes.standardInput().readLine());
                } catch (TimeoutException nothingCame) {
                    Pipes.standardError().write(bytes("gave up\n"));
                }
            });
            System.out.println("after the run");
            System.out.println(text(System.in.readAllBytes()));
        }
    }

    @Test
    void aFilterReadsStandardInputAndItsOutputIsFlushedAtTheEnd() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), NumberLines.class)) {
            try (OutputStream in = child.process().getOutputStream()) {
                in.write(bytes("a\n"));
                in.flush();
                child.awaitOutput("1 a\n");
                in.write(bytes("b\nc\n"));
            }
            assertEquals(0, child.awaitExit());
            assertEquals("1 a\n2 b\n3 c\nstill open\n", ownOutput(child));
        }
    }

    @Test
    void aReadThatWasGivenUpNeitherHoldsTheRunNorTakesLaterInput() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), GiveUpOnInput.class)) {
            child.awaitOutput("after the run");
            try (OutputStream in = child.process().getOutputStream()) {
                in.write(bytes("later"));
            }
            assertEquals(0, child.awaitExit());
            assertEquals("gave up\nafter the run\nlater\n", ownOutput(child));
        }
    }

    /** Without the advice on task modes that may come first. */
    private static String ownOutput(ChildJvm child) throws IOException {
        return child.output().replaceAll("(?m)^.*(INFO|io\\.asyncio).*\\n", "");
    }

    @Test
    void aNewWriterDoesNotOvertakeTheBacklogOfOneThatWasClosed() throws Exception {
        assertLastAfterBacklog(() -> {
            Pipes.standardOutput().close();
            Pipes.standardOutput().close();
            Pipes.standardOutput().write(bytes("!"));
        });
    }

    @Test
    void outputDuringTheEndOfTheRunDoesNotOvertakeTheBacklog() throws Exception {
        Protocol lastWord = new Protocol() {
            @Override
            public void connectionLost(Throwable cause) {
                Pipes.standardOutput().write(bytes("!"));
            }
        };
        assertLastAfterBacklog(() -> await(Pipes.connectWritePipe(() -> lastWord, OutputStream.nullOutputStream())));
    }

    private void assertLastAfterBacklog(Action writeLast) throws Exception {
        byte[] backlog = new byte[8 << 20];
        ByteArrayOutputStream taken = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(taken));
        try {
            run(() -> {
                Pipes.standardOutput().write(backlog);
                writeLast.run();
            });
        } finally {
            System.setOut(original);
        }
        assertEquals(backlog.length, text(taken.toByteArray()).indexOf('!'));
    }

    @Test
    void aLoopHasOneWriterUntilItFailsOrIsClosed() throws Exception {
        PrintStream original = System.out;
        PrintStream broken = new PrintStream(OutputStream.nullOutputStream());
        broken.close();
        System.setOut(broken);
        try {
            run(() -> {
                StreamWriter out = Pipes.standardOutput();
                assertSame(out, Pipes.standardOutput());
                out.write(bytes("x"));
                assertFails(IOException.class, "Could not write to standard output", out::flush);
                assertNotSame(out, Pipes.standardOutput());
            });
        } finally {
            System.setOut(original);
        }
    }
}
