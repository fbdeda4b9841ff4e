package io.asyncio.process;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.process.Subprocesses.subprocessExec;
import static io.asyncio.process.Subprocesses.subprocessShell;
import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.ContextVar;
import io.asyncio.ErrorReport;
import io.asyncio.Future;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Needs(POSIX)
final class SubprocessProtocolTest extends OnAnyLoop {
    private static class Recorder implements SubprocessProtocol {
        final List<String> events = new ArrayList<>();
        final Future<Throwable> lost = getRunningLoop().createFuture();
        SubprocessTransport transport;

        @Override
        public void connectionMade(SubprocessTransport made) {
            transport = made;
            events.add("made");
        }

        @Override
        public void pipeDataReceived(int fd, byte[] data) throws IOException {
            events.add(fd + ": " + text(data));
        }

        @Override
        public void pipeConnectionLost(int fd, Throwable cause) {
            events.add(fd + " ended: " + cause);
        }

        @Override
        public void processExited() {
            events.add("exited " + transport.returnCode());
        }

        @Override
        public void pauseWriting() {
            events.add("pause");
        }

        @Override
        public void resumeWriting() {
            events.add("resume");
        }

        @Override
        public void connectionLost(Throwable cause) {
            events.add("lost");
            lost.setResult(cause);
        }
    }

    @Test
    @Tag("P2")
    void connectionMadeIsFirstAndConnectionLostIsLast() throws Exception {
        run(() -> {
            Recorder child = await(subprocessShell(Recorder::new, "printf a; printf b >&2; exit 2"))
                    .protocol();
            assertEquals(List.of("made"), child.events);
            assertNull(await(child.lost));
            assertEquals(
                    List.of("0 ended: null", "1 ended: null", "1: a", "2 ended: null", "2: b", "exited 2"),
                    child.events.subList(1, 7).stream().sorted().toList());
            assertEquals(List.of("lost"), child.events.subList(7, child.events.size()));
            assertTrue(child.transport.isClosing());
        });
    }

    @Test
    @Tag("P2")
    @Needs(LINUX)
    void whatAChildWroteComesBeforeItsExit() throws Exception {
        run(() -> {
            for (int i = 0; i < 30; i++) {
                Recorder child =
                        await(subprocessShell(Recorder::new, "printf a")).protocol();
                await(child.lost);
                child.events.retainAll(List.of("1: a", "exited 0"));
                assertEquals(List.of("1: a", "exited 0"), child.events);
            }
        });
    }

    @Test
    @Tag("P8")
    void aWriteAsTheChildExitsFailsItsPipe() throws Exception {
        run(() -> {
            Recorder child = new Recorder() {
                @Override
                public void processExited() {
                    transport.pipeTransport(0).write(new byte[10]);
                }
            };
            await(subprocessShell(() -> child, "exit"));
            await(child.lost);
            assertTrue(
                    child.events.stream().anyMatch(event -> event.matches("0 ended: .* 10 bytes unsent")),
                    child.events.toString());
        });
    }

    @Test
    @Tag("P2")
    void aPausedPipeKeepsItsDataUntilAfterTheExit() throws Exception {
        run(() -> {
            Recorder child =
                    await(subprocessShell(Recorder::new, "printf late")).protocol();
            child.transport.pipeTransport(1).pauseReading();
            until(() -> child.events.containsAll(List.of("exited 0", "0 ended: null", "2 ended: null")));
            child.events.clear();
            child.transport.pipeTransport(1).resumeReading();
            await(child.lost);
            assertEquals(List.of("1: late", "1 ended: null", "lost"), child.events);
        });
    }

    @Test
    void stdinPausesAndResumesTheProtocol() throws Exception {
        run(() -> {
            SubprocessOptions quiet = SubprocessOptions.DEFAULT.withStdout(Stdio.DEVNULL);
            Recorder child =
                    await(subprocessExec(Recorder::new, List.of("cat"), quiet)).protocol();
            assertNull(child.transport.pipeTransport(1));
            child.transport.pipeTransport(0).write(new byte[1 << 20]);
            assertEquals(List.of("made", "pause"), child.events);
            until(() -> child.events.contains("resume"));
            child.transport.pipeTransport(0).close();
            await(child.lost);
            assertEquals(0, child.transport.returnCode());
        });
    }

    @Test
    @Tag("P7")
    void closingTheTransportKillsTheChild() throws Exception {
        run(() -> {
            Recorder child =
                    await(subprocessExec(Recorder::new, List.of("sleep", "60"))).protocol();
            assertFalse(child.transport.isClosing());
            child.transport.close();
            assertTrue(child.transport.isClosing());
            assertNull(await(child.lost));
            assertEquals(128 + 9, child.transport.returnCode());
        });
    }

    @Test
    void aCallbackThatThrowsIsReportedAndEndsTheChild() throws Exception {
        run(() -> {
            List<ErrorReport> reports = new ArrayList<>();
            getRunningLoop().setExceptionHandler((loop, report) -> reports.add(report));
            IOException failure = new IOException("bad data");
            Recorder child = new Recorder() {
                @Override
                public void pipeDataReceived(int fd, byte[] data) throws IOException {
                    throw failure;
                }
            };
            await(subprocessShell(() -> child, "echo; exec sleep 60"));
            assertSame(failure, await(child.lost));
            assertEquals(128 + 9, child.transport.returnCode());
            assertEquals(
                    List.of(failure),
                    reports.stream().map(ErrorReport::exception).toList());
        });
    }

    @Test
    void aFactoryThatThrowsFailsTheCall() throws Exception {
        run(() -> assertFails(
                IOException.class,
                "no protocol",
                () -> await(subprocessShell(
                        () -> {
                            throw new IOException("no protocol");
                        },
                        "sleep 60"))));
    }

    @Test
    void callbacksSeeTheContextOfTheCall() throws Exception {
        run(() -> {
            ContextVar<String> name = new ContextVar<>("name");
            Recorder child = new Recorder() {
                @Override
                public void pipeDataReceived(int fd, byte[] data) {
                    events.add(name.get());
                }
            };
            name.set("then");
            subprocessShell(() -> child, "echo");
            name.set("now");
            await(child.lost);
            assertTrue(child.events.contains("then"), child.events.toString());
        });
    }
}
