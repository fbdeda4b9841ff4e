package io.asyncio.examples.rpc;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskScope;

import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.sync.AsyncSemaphore;
import java.time.Duration;

/** Answers each call in a task of its own, so a slow one holds up no other. */
final class RpcServer {
    private static final int MOST_CALLS = 256;

    private RpcServer() {}

    static void serve(StreamReader reader, StreamWriter writer) throws Exception {
        AsyncSemaphore room = new AsyncSemaphore(MOST_CALLS);
        withTaskScope(calls -> {
            for (Packet next; (next = Packet.read(reader)) != null; ) {
                Packet request = next;
                if (room.isLocked()) {
                    // To wait for room would keep the client's heartbeat waiting too.
                    new Packet(request.call(), "error: " + MOST_CALLS + " calls are under way").send(writer);
                    continue;
                }
                room.acquire();
                calls.createTask(() -> new Packet(request.call(), answer(request.text())).send(writer))
                        .addDoneCallback(done -> room.release());
            }
        });
    }

    private static String answer(String request) {
        if (request.matches("sleep \\d{1,5}")) {
            sleep(Duration.ofMillis(Integer.parseInt(request.substring("sleep ".length()))));
            return "slept";
        }
        if (request.startsWith("echo ")) {
            return request.substring("echo ".length());
        }
        return request.equals("ping") ? "pong" : "error: the calls are ping, echo TEXT and sleep MILLISECONDS";
    }
}
