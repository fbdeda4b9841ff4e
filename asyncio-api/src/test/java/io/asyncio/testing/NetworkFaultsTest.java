package io.asyncio.testing;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.testing.NetworkOptions.DEFAULT;
import static io.asyncio.testing.NetworkTest.run;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;

import io.asyncio.contract.Recorder;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Transport;
import io.asyncio.streams.Datagram;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Virtual;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Latency, fragments, resets and loss. */
class NetworkFaultsTest {
    private static void connect(Recorder client, Recorder accepted) throws Exception {
        await(getRunningLoop().createServer(() -> accepted, "127.0.0.1", 80));
        await(getRunningLoop().createConnection(() -> client, "127.0.0.1", 80));
    }

    @Test
    void aConnectAndAnExchangeEachTakeARoundTrip() throws Exception {
        run(DEFAULT.withLatency(ofMillis(40)), () -> {
            Streams.startServer((reader, writer) -> writer.write(reader.readLine()), "127.0.0.1", 80);
            StreamPair peer = Streams.openConnection("127.0.0.1", 80);
            assertEquals(80, Virtual.millis());
            peer.writer().write(bytes("ping\n"));
            assertEquals("ping\n", text(peer.reader().readLine()));
            assertEquals(160, Virtual.millis());
        });
    }

    @Test
    void fragmentsOfOneAreAByteAtATime() throws Exception {
        run(DEFAULT.withFragments(1), () -> {
            Recorder client = new Recorder();
            Recorder accepted = new Recorder();
            connect(client, accepted);
            client.transport.write(pattern(1000));
            accepted.awaitSize(1000);
            assertEquals(1000, accepted.chunks);
        });
    }

    /** When each piece of a transfer came, and how it ended. */
    private static List<String> history(NetworkOptions options) throws Exception {
        List<String> history = new ArrayList<>();
        run(options, () -> {
            Recorder client = new Recorder();
            Recorder accepted = new Recorder();
            accepted.on(
                    "data",
                    () -> history.add(
                            accepted.size() + " at " + getRunningLoop().time()));
            connect(client, accepted);
            byte[] all = pattern(10_000);
            for (int next = 0; next < all.length && !client.transport.isClosing(); next += 100) {
                client.transport.write(all, next, 100);
                sleep(ofMillis(1));
            }
            client.transport.close();
            Throwable cause = accepted.awaitLoss();
            history.add("ended by " + cause);
            assertArrayEquals(Arrays.copyOf(all, accepted.size()), accepted.bytes());
            assertEquals(cause == null, accepted.size() == all.length);
            assertEquals(cause == null, client.awaitLoss() == null);
        });
        return history;
    }

    @Test
    void theSameSeedGivesTheSameHistory() throws Exception {
        NetworkOptions rough =
                DEFAULT.withLatency(ofMillis(1), ofMillis(30)).withFragments(64).withResets(0.01);
        assertEquals(history(rough.withSeed(1)), history(rough.withSeed(1)));
        assertNotEquals(history(rough.withSeed(1)), history(rough.withSeed(2)));
    }

    @Test
    void randomResetsCutSomeTransfersAndBothEndsKnow() throws Exception {
        int cut = 0;
        for (int seed = 0; seed < 30; seed++) {
            var options = DEFAULT.withSeed(seed).withResets(0.007).withLatency(ofMillis(0), ofMillis(9));
            cut += history(options).contains("ended by null") ? 0 : 1;
        }
        assertTrue(cut > 5 && cut < 25, cut + " of 30 were cut");
    }

    @Test
    void aTestCanResetAConnectionAtAChosenMoment() throws Exception {
        run(DEFAULT.withLatency(ofMillis(40)), () -> {
            Recorder client = new Recorder();
            Recorder accepted = new Recorder();
            connect(client, accepted);
            client.write("on its way");
            sleep(ofMillis(1));
            VirtualLoop loop = (VirtualLoop) getRunningLoop();
            loop.reset(client.transport);
            assertInstanceOf(SocketException.class, client.awaitLoss());
            assertInstanceOf(SocketException.class, accepted.awaitLoss());
            assertEquals("on its way", accepted.text());
            assertThrows(IllegalArgumentException.class, () -> loop.reset(mock(Transport.class)));
        });
    }

    private static List<Integer> arrivalsOf200(NetworkOptions options) throws Exception {
        List<Integer> arrivals = new ArrayList<>();
        run(options, () -> {
            DatagramStream server = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 9));
            DatagramStream client = Streams.openDatagram(DatagramOptions.remote("127.0.0.1", 9));
            for (int i = 0; i < 200; i++) {
                client.send(new byte[] {(byte) i});
            }
            getRunningLoop().callLater(ofMillis(500), server::close);
            for (Datagram next; (next = server.receive()) != null; ) {
                arrivals.add(next.data()[0] & 0xff);
            }
        });
        return arrivals;
    }

    @Test
    void datagramsAreLostReorderedAndDroppedOnlyAsAsked() throws Exception {
        List<Integer> all = IntStream.range(0, 200).boxed().toList();
        assertEquals(all, arrivalsOf200(DEFAULT));
        assertEquals(all.subList(0, 50), arrivalsOf200(DEFAULT.withBufferSize(50)));

        List<Integer> lossy = arrivalsOf200(DEFAULT.withDatagramLoss(0.25));
        assertEquals(150, lossy.size(), 20);
        assertEquals(lossy, arrivalsOf200(DEFAULT.withDatagramLoss(0.25)));

        List<Integer> shuffled = arrivalsOf200(DEFAULT.withLatency(ofMillis(1), ofMillis(100)));
        assertNotEquals(all, shuffled);
        assertEquals(all, shuffled.stream().sorted().toList());
    }

    @Test
    void badOptionsAreRefused() {
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withLatency(ofMillis(-1)));
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withLatency(ofMillis(2), ofMillis(1)));
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withBufferSize(0));
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withFragments(0));
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withResets(Double.NaN));
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withDatagramLoss(25));
        assertThrows(IllegalArgumentException.class, () -> DEFAULT.withHost("alias.test", "other.test"));
    }
}
