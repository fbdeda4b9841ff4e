package io.asyncio.contract;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.exceptionsOf;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import io.asyncio.streams.Datagram;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.Streams;
import io.asyncio.support.Needs;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** UDP endpoints. */
public interface DatagramContract extends Contract {
    /** Notes what an endpoint is told. */
    final class Endpoint implements DatagramProtocol {
        final List<byte[]> datagrams = new ArrayList<>();
        final List<InetSocketAddress> senders = new ArrayList<>();
        final List<IOException> errors = new ArrayList<>();
        DatagramTransport transport;
        Action onDatagram = () -> {};
        Throwable cause;
        int losses;

        static Endpoint open(DatagramOptions options) throws Exception {
            return await(getRunningLoop().createDatagramEndpoint(Endpoint::new, options))
                    .protocol();
        }

        static Endpoint unconnected() throws Exception {
            return open(DatagramOptions.local("127.0.0.1", 0));
        }

        Endpoint newClient() throws Exception {
            return open(DatagramOptions.remote("127.0.0.1", address().getPort()));
        }

        InetSocketAddress address() {
            return transport.localAddress();
        }

        List<String> awaitTexts(int count) {
            until(() -> datagrams.size() >= count, errors);
            return datagrams.stream().map(Steps::text).toList();
        }

        void closeAndWait() {
            transport.close();
            until(() -> losses > 0, transport);
        }

        @Override
        public void connectionMade(DatagramTransport transport) {
            this.transport = transport;
        }

        @Override
        public void datagramReceived(byte[] data, InetSocketAddress sender) throws Exception {
            datagrams.add(data);
            senders.add(sender);
            onDatagram.run();
        }

        @Override
        public void errorReceived(IOException error) {
            errors.add(error);
        }

        @Override
        public void connectionLost(Throwable cause) {
            this.cause = cause;
            losses++;
        }
    }

    @Test
    @Tag("D1")
    @Needs(POSIX)
    default void theSmallestAndLargestDatagramsPassWholeBothWays() throws Exception {
        run(() -> {
            Endpoint server = Endpoint.unconnected();
            Endpoint client = server.newClient();
            List<byte[]> all = List.of(new byte[0], pattern(1), pattern(65507));
            for (int i = 0; i < all.size(); i++) {
                client.transport.sendTo(all.get(i));
                server.awaitTexts(i + 1);
                assertArrayEquals(all.get(i), server.datagrams.get(i));
                assertEquals(client.address(), server.senders.get(i));

                server.transport.sendTo(all.get(i), client.address());
                client.awaitTexts(i + 1);
                assertArrayEquals(all.get(i), client.datagrams.get(i));
            }
        });
    }

    @Test
    default void aFailedSendIsHeardOfThoughACloseFollowsAtOnce() throws Exception {
        run(() -> {
            Endpoint client = Endpoint.unconnected().newClient();
            client.transport.sendTo(new byte[70_000]);
            client.closeAndWait();
            assertEquals(1, client.errors.size());

            Endpoint paused = Endpoint.unconnected().newClient();
            paused.transport.pauseReading();
            paused.transport.sendTo(new byte[70_000]);
            settle();
            paused.closeAndWait();
            assertEquals(1, paused.errors.size());
        });
    }

    @Test
    @Tag("D2")
    default void anOversizeDatagramIsAnErrorInsideTheSendAndNoMore() throws Exception {
        run(() -> {
            Endpoint server = Endpoint.unconnected();
            Endpoint client = server.newClient();
            client.transport.sendTo(new byte[65508]);
            if (fixture().sendsAtOnce()) {
                assertEquals(1, client.errors.size());
            }
            client.transport.sendTo(bytes("next"));
            assertEquals(List.of("next"), server.awaitTexts(1));
            assertEquals(1, client.errors.size());
        });
    }

    @Test
    @Tag("D3")
    default void onlyAConnectedEndpointHearsOfAClosedPort() throws Exception {
        run(() -> {
            Endpoint gone = Endpoint.unconnected();
            Endpoint connected = gone.newClient();
            Endpoint unconnected = Endpoint.unconnected();
            gone.closeAndWait();
            settle();

            unconnected.transport.sendTo(bytes("x"), gone.address());
            connected.transport.sendTo(bytes("x"));
            until(() -> !connected.errors.isEmpty(), connected.transport);
            settle();
            assertInstanceOf(PortUnreachableException.class, connected.errors.get(0));
            assertFalse(connected.transport.isClosing());
            assertEquals(List.of(), unconnected.errors);
        });
    }

    @Test
    @Tag("D4")
    default void aConnectedEndpointTalksToItsPeerAlone() throws Exception {
        run(() -> {
            Endpoint server = Endpoint.unconnected();
            Endpoint client = server.newClient();
            Endpoint stranger = Endpoint.unconnected();
            assertThrows(IllegalArgumentException.class, () -> client.transport.sendTo(bytes("x"), stranger.address()));
            client.transport.sendTo(bytes("named"), server.address());
            assertEquals(List.of("named"), server.awaitTexts(1));

            stranger.transport.sendTo(bytes("stranger"), client.address());
            settle();
            server.transport.sendTo(bytes("peer"), client.address());
            assertEquals(List.of("peer"), client.awaitTexts(1));
        });
    }

    @Test
    @Tag("D5")
    default void whatADatagramSchedulesRunsBeforeTheNextAndAPauseIsExact() throws Exception {
        run(() -> {
            Endpoint server = Endpoint.unconnected();
            Endpoint client = server.newClient();
            int[] callbacks = {0};
            server.onDatagram = () -> {
                assertEquals(server.datagrams.size() - 1, callbacks[0]);
                getRunningLoop().callSoon(() -> callbacks[0]++);
                if (server.datagrams.size() == 2) {
                    server.transport.pauseReading();
                }
            };
            byte[] reused = new byte[1];
            for (char letter : "abcd".toCharArray()) {
                reused[0] = (byte) letter;
                client.transport.sendTo(reused);
            }
            server.awaitTexts(2);
            settle();
            assertEquals(2, server.datagrams.size());
            server.transport.resumeReading();
            assertEquals(List.of("a", "b", "c", "d"), server.awaitTexts(4));
        });
    }

    @Test
    @Tag("D6")
    default void aDatagramWithNoRecipientIsReportedAndEndsTheEndpoint() throws Exception {
        run(() -> {
            var reports = catchReports();
            Endpoint endpoint = Endpoint.unconnected();
            endpoint.transport.sendTo(bytes("x"));
            until(() -> endpoint.losses > 0, reports);
            assertEquals(List.of(endpoint.cause), exceptionsOf(reports));
        });
    }

    @Test
    @Tag("D7")
    default void aDatagramIsSentBeforeACloseAndDroppedAfterIt() throws Exception {
        run(() -> {
            Endpoint server = Endpoint.unconnected();
            for (Endpoint client : List.of(server.newClient(), Endpoint.unconnected())) {
                client.transport.sendTo(bytes("before"), server.address());
                client.closeAndWait();
                client.transport.sendTo(bytes("after"), server.address());
                client.transport.sendTo(bytes("after"));
                assertEquals(1, client.losses);
                assertNull(client.cause);
            }
            settle();
            assertEquals(List.of("before", "before"), server.awaitTexts(2));
        });
    }

    @Test
    default void datagramReceivedThatThrowsIsReportedAndTheEndpointStaysOpen() throws Exception {
        run(() -> {
            var reports = catchReports();
            Exception failure = new IllegalStateException("broken");
            Endpoint server = Endpoint.unconnected();
            server.onDatagram = () -> {
                throw failure;
            };
            Endpoint client = server.newClient();
            client.transport.sendTo(bytes("a"));
            client.transport.sendTo(bytes("b"));
            assertEquals(List.of("a", "b"), server.awaitTexts(2));
            assertEquals(List.of(failure, failure), exceptionsOf(reports));
        });
    }

    @Test
    default void aTakenDatagramPortIsNamedAndFreeAgainAfterTheClose() throws Exception {
        run(() -> {
            Endpoint first = Endpoint.unconnected();
            int port = first.address().getPort();
            DatagramOptions same = DatagramOptions.local("127.0.0.1", port);
            String message =
                    assertThrows(BindException.class, () -> Endpoint.open(same)).getMessage();
            assertTrue(message.contains("127.0.0.1:" + port), message);
            first.closeAndWait();
            assertEquals(first.address(), Endpoint.open(same).address());
        });
    }

    @Test
    default void datagramStreamsExchangeARequestAndAReply() throws Exception {
        run(() -> {
            try (DatagramStream server = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
                    DatagramStream client = Streams.openDatagram(DatagramOptions.remote(
                            "127.0.0.1", server.localAddress().getPort()))) {
                client.send(bytes("ping"));
                Datagram request = server.receive();
                server.send(request.data(), request.sender());
                assertEquals("ping", text(client.receive().data()));
            }
        });
    }
}
