package io.asyncio.contract;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.contract.Steps.settle;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.ContextVar;
import io.asyncio.Task;
import io.asyncio.internal.backend.Addresses;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Making a connection. */
public interface ConnectingContract extends Contract {
    @Test
    @Tag("C1")
    default void theCallerHasTheConnectionBeforeItsProtocolHasData() throws Exception {
        run(() -> {
            Recorder greeter = new Recorder();
            greeter.on("made", () -> greeter.write("hello"));
            Recorder client = new Recorder();
            client.on("made", () -> assertNull(currentTask())).on("data", () -> assertNull(currentTask()));
            try (Server server = serve(greeter)) {
                var connection = await(fixture().connect(() -> client, addressOf(server)));
                client.assertEvents("made");
                assertSame(client, connection.protocol());
                assertSame(client.transport, connection.transport());
                client.awaitText("hello");
            }
        });
    }

    @Test
    @Tag("C2")
    default void aRefusalNamesTheAddressAndMakesNoProtocol() throws Exception {
        run(() -> {
            Server server = serve(new Recorder());
            SocketAddress address = addressOf(server);
            server.close();
            int[] made = {0};
            var connecting = fixture()
                    .connect(
                            () -> {
                                made[0]++;
                                return new Recorder();
                            },
                            address);
            Class<? extends IOException> type =
                    address instanceof InetSocketAddress ? ConnectException.class : IOException.class;
            String message = assertThrows(type, connecting::await).getMessage();
            assertTrue(message.contains(Addresses.show(address)), message);
            assertEquals(0, made[0]);
        });
    }

    @Test
    @Tag("C4")
    default void aConnectCancelledInAnyPassLeavesNothingOpen() throws Exception {
        run(() -> {
            Server server = fixture().listen(Recorder::new, ServerOptions.DEFAULT);
            for (int passes = 0; passes < 14; passes++) {
                Recorder client = new Recorder();
                Task<Void> connecting = createTask(() -> {
                    connect(server, client).transport.close();
                });
                for (int i = 0; i < passes; i++) {
                    sleep(Duration.ZERO);
                }
                connecting.cancel();
                waitAll(List.of(connecting));
                settle();
                if (client.has("made")) {
                    assertNull(client.awaitLoss());
                    client.assertEvents("made lost");
                }
            }
            server.close();
            withTimeout(Duration.ofSeconds(20), server::waitClosed);
        });
    }

    @Test
    @Tag("C4")
    default void aConnectCancelledJustAsItSucceedsIsClosed() throws Exception {
        run(() -> {
            try (Server server = serve(new Recorder())) {
                Recorder client = new Recorder();
                Task<Recorder> connecting = createTask(() -> connect(server, client));
                client.on("made", () -> getRunningLoop().callSoon(connecting::cancel));
                assertNull(client.awaitLoss());
                assertTrue(connecting.isCancelled());
            }
        });
    }

    @Test
    @Tag("C5")
    default void closingInConnectionMadeStillReturnsTheConnection() throws Exception {
        run(() -> {
            try (Server server = serve(new Recorder())) {
                Recorder client = new Recorder();
                connect(server, client.on("made", () -> client.transport.close()));
                client.assertEvents("made lost");
            }
        });
    }

    @Test
    @Tag("C6")
    default void aFactorysExceptionGoesToTheCallerAndTheSocketCloses() throws Exception {
        run(() -> {
            Recorder accepted = new Recorder();
            try (Server server = serve(accepted)) {
                Exception failure = new IllegalStateException("broken");
                var connecting = fixture()
                        .<Protocol>connect(
                                () -> {
                                    throw failure;
                                },
                                addressOf(server));
                assertSame(failure, assertThrows(IllegalStateException.class, connecting::await));
                if (fixture().connectsBeforeAccept()) {
                    accepted.awaitLoss();
                }
            }
        });
    }

    @Test
    @Tag("R10")
    default void aClientsCallbacksSeeTheContextThatItWasMadeIn() throws Exception {
        ContextVar<String> who = new ContextVar<>("who");
        run(() -> {
            Recorder accepted = new Recorder();
            try (Server server = serve(accepted)) {
                List<String> seen = new ArrayList<>();
                Recorder client = new Recorder();
                List.of("made", "data").forEach(event -> client.on(event, () -> seen.add(who.get())));
                who.set("at the connect");
                connect(server, client);
                who.set("later");
                accepted.awaitEvent("made");
                accepted.write("x");
                client.awaitSize(1);
                assertEquals(List.of("at the connect", "at the connect"), seen);
            }
        });
    }
}
