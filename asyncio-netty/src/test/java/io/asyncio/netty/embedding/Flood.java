package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.contract.Steps;
import io.asyncio.streams.StreamWriter;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Far more HTTP requests than the sockets of a connection hold. */
final class Flood {
    static final int COUNT = 400;
    static final int BODY = 100_000;

    private Flood() {}

    /** Starts a task that sends them and then half closes, and suspends until that has come to a halt. */
    static void assertHeldBack(StreamWriter writer, Supplier<Channel> receiver) {
        String head = "PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: " + BODY + "\r\n\r\n";
        String half = "x".repeat(BODY / 2);
        // Each write ends in the middle of a request, where an aggregator asks for more though reading is off.
        byte[] straddling = Peer.bytes(half + head + half);
        int[] sent = {1};
        createTask(() -> {
            writer.write(Peer.bytes(head + half));
            for (; sent[0] < COUNT; sent[0]++) {
                writer.write(straddling);
                writer.drain();
            }
            writer.write(Peer.bytes(half));
            writer.writeEof();
        });
        onceStill(() -> sent[0]);
        // One stray read during the pause, as a host's handler may ask for, is enough to set an aggregator going.
        receiver.get().read();
        assertTrue(onceStill(() -> sent[0]) < COUNT / 2, () -> sent[0] + " requests were taken in");
    }

    /** Suspends until {@code progress} has stopped changing, for longer than TCP waits before it acknowledges. */
    static int onceStill(IntSupplier progress) {
        int seen;
        do {
            seen = progress.getAsInt();
            sleep(Duration.ofMillis(150));
            Steps.settle();
        } while (seen != progress.getAsInt());
        return seen;
    }
}
