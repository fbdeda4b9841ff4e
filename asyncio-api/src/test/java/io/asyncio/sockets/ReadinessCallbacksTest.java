package io.asyncio.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTimeout;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.ContextVar;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

public class ReadinessCallbacksTest extends WithChannels {
    private final List<String> events = new ArrayList<>();

    private void readOneByte() throws IOException {
        ByteBuffer one = ByteBuffer.allocate(1);
        events.add(far.read(one) == 1 ? text(one.array()) : "nothing");
    }

    @Test
    @Tag("K4")
    void aReaderIsCalledWhileThereIsInputAndOnlyThen() throws Exception {
        run(() -> {
            loop().addReader(far, this::readOneByte);
            await(loop().sockSendAll(near, bytes("abc")));
            until(() -> events.size() >= 3);
            letPollsPass();
            assertEquals(List.of("a", "b", "c"), events);
        });
    }

    @Test
    @Tag("K4")
    void aReaderIsNotCalledForInputThatATimerHasTaken() throws Exception {
        run(() -> {
            loop().addReader(far, () -> {
                readOneByte();
                if (events.size() == 1) {
                    loop().callLater(Duration.ZERO, () -> events.add("took " + far.read(ByteBuffer.allocate(9))));
                }
            });
            await(loop().sockSendAll(near, bytes("abcde")));
            until(() -> events.size() >= 3);
            letPollsPass();
            assertEquals(List.of("a", "b", "took 3"), events);
        });
    }

    /** The expected order is CPython 3.14's. */
    @Test
    @Tag("K4")
    void aReaderRunsInEachPassBehindItsCallbacksAndAheadOfItsTimers() throws Exception {
        run(() -> {
            loop().addReader(far, () -> {
                readOneByte();
                String read = events.get(events.size() - 1);
                loop().callSoon(() -> events.add("soon-" + read));
                loop().callLater(Duration.ZERO, () -> {
                    events.add("timer-" + read);
                    loop().callSoon(() -> events.add("after-" + read));
                });
            });
            await(loop().sockSendAll(near, bytes("abc")));
            until(() -> events.size() >= 12);
            assertEquals(
                    "a soon-a b timer-a soon-b after-a c timer-b soon-c after-b timer-c after-c",
                    String.join(" ", events));
        });
    }

    @Test
    @Tag("K4")
    void addingReplacesAndRemovingTellsWhetherThereWasOne() throws Exception {
        run(() -> {
            assertFalse(loop().removeReader(far));
            loop().addReader(far, () -> events.add("replaced"));
            loop().addReader(far, () -> events.add("removed: " + loop().removeReader(far)));
            assertFalse(loop().removeWriter(far));
            await(loop().sockSendAll(near, bytes("a")));
            until(() -> !events.isEmpty());
            letPollsPass();
            assertEquals(List.of("removed: true"), events);
            assertFalse(loop().removeReader(far));
        });
    }

    @Test
    void removalsAmongManyReadyChannelsFreeTheirPortsAtOnceAndLeaveTheOthersWatched() throws Exception {
        run(() -> {
            List<DatagramChannel> channels = new ArrayList<>();
            Set<DatagramChannel> called = new HashSet<>();
            for (int i = 0; i < 60; i++) {
                DatagramChannel channel = udp();
                channels.add(channel);
                loop().addWriter(channel, () -> called.add(channel));
            }
            for (DatagramChannel leaving : channels.subList(0, 10)) {
                SocketAddress address = leaving.getLocalAddress();
                loop().removeWriter(leaving);
                leaving.close();
                keep(DatagramChannel.open().bind(address));
            }
            DatagramChannel changed = channels.get(10);
            loop().addReader(changed, () -> events.add("read"));
            loop().removeWriter(changed);
            changed.send(ByteBuffer.allocate(1), changed.getLocalAddress());

            until(() -> called.size() >= 49 && !events.isEmpty());
            assertEquals(Set.copyOf(channels.subList(11, 60)), called);
        });
    }

    @Test
    void aRemovalInEveryPassDoesNotKeepManyReadyChannelsWaiting() throws Exception {
        run(() -> {
            Set<DatagramChannel> called = new HashSet<>();
            for (int i = 0; i < 40; i++) {
                DatagramChannel channel = udp();
                loop().addWriter(channel, () -> called.add(channel));
            }
            withTimeout(Duration.ofSeconds(20), () -> {
                while (called.size() < 40) {
                    loop().addReader(far, () -> events.add("read"));
                    loop().removeReader(far);
                    sleep(Duration.ZERO);
                }
            });
            assertEquals(List.of(), events);
        });
    }

    @Test
    @Tag("K4")
    void theReaderRunsBeforeTheWriterAndCanRemoveIt() throws Exception {
        run(() -> {
            await(loop().sockSendAll(near, bytes("abc")));
            await(loop().sockRecv(far, 1));
            loop().addWriter(far, () -> events.add("writer"));
            loop().addReader(far, () -> {
                readOneByte();
                if (events.contains("c")) {
                    loop().removeWriter(far);
                }
            });
            until(() -> events.contains("c"));
            assertEquals(List.of("b", "writer", "c"), events);
        });
    }

    @Test
    @Tag("K4")
    void aCallbackThatThrowsIsReportedAndStays() throws Exception {
        run(() -> {
            loop().setExceptionHandler(
                            (loop, report) -> events.add(report.exception().getMessage()));
            loop().addReader(far, () -> {
                readOneByte();
                throw new IOException("oops");
            });
            await(loop().sockSendAll(near, bytes("ab")));
            until(() -> events.size() >= 4);
            assertEquals(List.of("a", "oops", "b", "oops"), events);
        });
    }

    @Test
    void aWriterIsCalledWhenAConnectCanFinishInTheContextItWasAddedIn() throws Exception {
        run(() -> {
            ContextVar<String> name = new ContextVar<>("name");
            Future<String> connected = loop().createFuture();
            SocketChannel client = keep(SocketChannel.open());
            client.connect(listener.getLocalAddress());
            name.set("then");
            loop().addWriter(client, () -> {
                loop().removeWriter(client);
                connected.setResult(name.get() + " " + client.finishConnect());
            });
            name.set("now");
            assertEquals("then true", await(connected));
        });
    }

    @Test
    void closingAWatchedChannelEndsItsCallbacksAndReachesThePeer() throws Exception {
        run(() -> {
            loop().addWriter(far, () -> {
                events.add("writer");
                far.close();
            });
            assertNull(await(loop().sockRecv(near, 1)));
            letPollsPass();
            assertEquals(List.of("writer"), events);
        });
    }

    @Test
    void aCallDoesNotDisplaceACallback() throws Exception {
        run(() -> {
            loop().addReader(far, this::readOneByte);
            assertFails(IllegalStateException.class, "removeReader", () -> loop().sockRecv(far, 1));
            assertTrue(loop().removeReader(far));
        });
    }

    @Test
    void aCallbackThatCouldNeverRunIsRefused() throws Exception {
        run(() -> {
            assertFails(IllegalArgumentException.class, "direction", () -> loop().addWriter(listener, () -> {}));
            far.close();
            assertFails(IllegalArgumentException.class, "is closed", () -> loop().addReader(far, () -> {}));
        });
    }

    @Test
    void anotherThreadIsRefused() throws Exception {
        run(() -> {
            EventLoop loop = loop();
            assertFails(
                    IllegalStateException.class,
                    "callSoonThreadsafe",
                    () -> toThread(() -> loop.addReader(far, () -> {})));
        });
    }
}
