package io.asyncio.contract;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.contract.Steps.pattern;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.WriteBufferLimits;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What becomes of connections when the main task returns. */
public interface EndOfRunContract extends Contract {
    @Test
    @Tag("A2")
    default void theEndOfARunClosesEveryTransportAndServer() throws Exception {
        Recorder accepted = new Recorder();
        Recorder client = new Recorder();
        Server[] server = new Server[1];
        EventLoop[] loop = new EventLoop[1];
        run(() -> {
            loop[0] = getRunningLoop();
            server[0] = serve(accepted);
            connect(server[0], client);
            accepted.awaitEvent("made");
        });
        accepted.assertEvents("made lost");
        client.assertEvents("made lost");
        assertNull(client.cause);
        assertFalse(server[0].isServing());

        client.transport.close();
        server[0].close();
        assertThrows(IllegalStateException.class, () -> loop[0].callSoon(() -> {}));
    }

    @Test
    @Tag("A2")
    default void aConnectionLostThatOpensSomethingNewDoesNotHoldTheRunUp() throws Exception {
        Recorder client = new Recorder();
        List<Future<Server>> late = new ArrayList<>();
        run(() -> {
            var address = List.of(fixture().freshAddress());
            var options = fixture().serverOptions(ServerOptions.DEFAULT);
            client.on("lost", () -> late.add(getRunningLoop().createServer(Recorder::new, address, options)));
            connect(serve(new Recorder()), client);
        });
        assertTrue(late.get(0).isCancelled() || !late.get(0).resultNow().isServing());
    }

    @Test
    @Tag("A3")
    default void theEndOfARunFlushesWhatIsUnsent() throws Exception {
        Recorder accepted = new Recorder();
        Recorder client = new Recorder();
        long[] unsentAtResume = {-1};
        run(() -> {
            connect(serve(accepted), client);
            accepted.awaitEvent("made");
            client.transport.setWriteBufferLimits(WriteBufferLimits.ofHigh(0));
            client.on("resume", () -> unsentAtResume[0] = client.transport.writeBufferSize());
            // The peer is on the same loop and is closed too. Its own backlog keeps it there, taking input.
            flood(client, accepted);
            client.transport.pauseReading();
            accepted.transport.write(pattern(4 * fixture().floodSize()));
            client.transport.close();
        });
        client.assertEvents("made pause resume lost");
        assertEquals(0, unsentAtResume[0]);
        assertNull(client.cause);
    }
}
