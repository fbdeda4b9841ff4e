package io.asyncio.streams;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.net.DatagramOptions;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.net.PortUnreachableException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class DatagramStreamTest {
    private static DatagramStream server() throws IOException {
        return Streams.openDatagram(DatagramOptions.local("127.0.0.1", 9));
    }

    private static DatagramStream client() throws IOException {
        return Streams.openDatagram(DatagramOptions.remote("127.0.0.1", 9));
    }

    @Test
    void aCancelledReceiveLosesNothing() throws Exception {
        Virtual.run(() -> {
            DatagramStream server = server();
            DatagramStream client = client();
            assertThrows(TimeoutException.class, () -> withTimeout(Duration.ofSeconds(1), server::receive));
            client.send(bytes("kept"));
            Datagram datagram = server.receive();
            assertEquals("kept", text(datagram.data()));
            assertEquals(client.localAddress(), datagram.sender());
        });
    }

    @Test
    void aFloodOfSendsLetsOthersRunAndCanBeCancelled() throws Exception {
        Virtual.run(() -> {
            DatagramStream server = server();
            DatagramStream sender = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
            int[] sent = {0};
            Task<?> flood = createTask(() -> {
                for (; sent[0] < 5000; sent[0]++) {
                    sender.send(new byte[1], server.localAddress());
                }
            });
            Asyncio.sleep(Duration.ZERO);
            flood.cancel();
            Asyncio.sleep(Duration.ZERO);
            assertTrue(flood.isCancelled());
            assertEquals(1024, sent[0]);
        });
    }

    @Test
    void aSendThatSuspendsSendsWhatItsArrayHeldAtTheCall() throws Exception {
        Virtual.run(() -> {
            DatagramStream server = server();
            DatagramStream sink = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
            DatagramStream sender = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
            for (int i = 0; i < 1024; i++) {
                sender.send(new byte[1], sink.localAddress());
            }
            byte[] shared = {1};
            createTask(() -> {
                shared[0] = 2;
            });
            sender.send(shared, server.localAddress());
            assertEquals(2, shared[0]);
            assertEquals(1, server.receive().data()[0]);
        });
    }

    @Test
    void itStaysUsableAfterAFailedSendOrReceive() throws Exception {
        Virtual.run(() -> {
            DatagramStream client = client();
            assertThrows(IOException.class, () -> client.send(new byte[65508]));
            client.send(bytes("to nobody"));
            assertThrows(PortUnreachableException.class, client::receive);

            DatagramStream server = server();
            assertThrows(IllegalStateException.class, () -> server.send(bytes("to whom?")));
            client.send(bytes("again"));
            assertEquals("again", text(server.receive().data()));
        });
    }

    @Test
    void closeEndsAWaitingReceiveAndRefusesASend() throws Exception {
        Virtual.run(() -> {
            DatagramStream client = client();
            Task<Datagram> receiving = createTask(client::receive);
            settle();
            client.close();
            assertThrows(IOException.class, () -> client.send(bytes("late")));
            assertNull(receiving.await());
        });
    }

    @Test
    void anIdleReceiverQueuesOnlySoMuchAndThenCatchesUp() throws Exception {
        Virtual.run(() -> {
            DatagramStream server = server();
            DatagramStream client = client();
            for (int i = 0; i < 200; i++) {
                client.send(bytes("" + i));
            }
            settle();
            assertFalse(server.transport().isReading());
            for (int i = 0; i < 200; i++) {
                assertEquals("" + i, text(server.receive().data()));
            }
        });
    }
}
