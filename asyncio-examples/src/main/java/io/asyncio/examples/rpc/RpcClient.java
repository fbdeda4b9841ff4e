package io.asyncio.examples.rpc;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.race;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTimeout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.asyncio.Future;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncEvent;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Any number of tasks share its one connection, which {@link #keepConnected} keeps up. */
final class RpcClient {
    private static final Duration HEARTBEAT = ofSeconds(5);
    private static final Duration PATIENCE = ofSeconds(10);
    private static final Duration FIRST_PAUSE = ofMillis(100);
    private static final Duration LONGEST_PAUSE = ofSeconds(5);

    private final String host;
    private final int port;
    private final Map<Integer, Future<String>> unanswered = new HashMap<>();
    private final AsyncEvent connected = new AsyncEvent();
    private @Nullable StreamWriter writer;
    private Duration pause = FIRST_PAUSE;
    private String trouble = "not connected yet";
    private int calls;

    RpcClient(String host, int port) {
        this.host = host;
        this.port = port;
    }

    /**
     * Suspends until the reply. With no connection, it waits for one.
     *
     * @throws IOException if the connection was lost. The server may have acted on the call, so it is not sent again.
     */
    String call(String request, Duration timeout) throws Exception {
        int number = ++calls;
        try {
            return withTimeout(timeout, () -> {
                while (writer == null) {
                    connected.await();
                }
                Future<String> reply = getRunningLoop().createFuture();
                unanswered.put(number, reply);
                try {
                    new Packet(number, request).send(writer);
                } catch (IOException lost) {
                    reply.trySetException(lost);
                }
                return await(reply);
            });
        } finally {
            unanswered.remove(number);
        }
    }

    /** For a message. */
    String state() {
        return writer != null ? "the server is connected" : trouble;
    }

    /** Suspends until it is cancelled. */
    void keepConnected() throws Exception {
        while (true) {
            try {
                use(withTimeout(PATIENCE, () -> Streams.openConnection(host, port)));
            } catch (IOException | TimeoutException lost) {
                trouble = String.valueOf(lost.getMessage());
                unanswered
                        .values()
                        .forEach(reply -> reply.trySetException(new IOException("No reply: " + trouble, lost)));
            }
            sleep(pause);
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
    }

    private void use(StreamPair server) throws Exception {
        writer = server.writer();
        connected.set();
        try {
            race(() -> takeReplies(server.reader()), this::beat);
        } finally {
            writer = null;
            connected.clear();
            server.writer().transport().abort();
        }
    }

    private void takeReplies(StreamReader reader) throws IOException {
        for (Packet reply; (reply = Packet.read(reader)) != null; ) {
            pause = FIRST_PAUSE;
            // A call that has timed out is no longer there.
            Future<String> waiting = unanswered.get(reply.call());
            if (waiting != null) {
                waiting.trySetResult(reply.text());
            }
        }
        throw new EOFException("The server closed the connection");
    }

    /** A peer that has vanished sends no reset, so only silence tells. */
    private void beat() throws Exception {
        while (true) {
            sleep(HEARTBEAT);
            call("ping", PATIENCE);
        }
    }
}
