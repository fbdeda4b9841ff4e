package io.asyncio.examples.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class KvServerTest {
    private record Client(StreamPair peer) {
        static Client of(Server server) throws IOException {
            return new Client(Streams.openConnection("127.0.0.1", server.port()));
        }

        Client raw(String text) {
            peer.writer().write(text.getBytes(ISO_8859_1));
            return this;
        }

        Client send(String... words) {
            raw("*" + words.length + "\r\n");
            for (String word : words) {
                raw("$" + word.length() + "\r\n" + word + "\r\n");
            }
            return this;
        }

        Client expect(String reply) throws IOException {
            assertEquals(reply, new String(peer.reader().readExactly(reply.length()), ISO_8859_1));
            return this;
        }

        String line() throws IOException {
            return new String(peer.reader().readLine(), ISO_8859_1);
        }
    }

    private static Server start() throws IOException {
        return KvServer.start("127.0.0.1", 0);
    }

    @Test
    void pipelinedCommandsAreAnsweredInOrderAndValuesAreBinary() throws Exception {
        String value = "\0\r\n\377".repeat(50_000);
        Asyncio.run(() -> {
            Client.of(start())
                    .raw("PING\r\n")
                    .send("set", "k", value)
                    .send("GET", "k")
                    .send("SET", "empty", "")
                    .send("GET", "empty")
                    .send("RPUSH", "list", "a", "b")
                    .send("DEL", "k", "list", "absent")
                    .send("GET", "k")
                    .expect("+PONG\r\n+OK\r\n$200000\r\n" + value + "\r\n+OK\r\n$0\r\n\r\n:2\r\n:2\r\n$-1\r\n");
        });
    }

    @Test
    void aBlockedPopHoldsUpNobodyElseAndEndsWithAPushOrItsTimeout() throws Exception {
        Asyncio.run(() -> {
            Server server = start();
            Client waiter =
                    Client.of(server).send("PING").send("BLPOP", "jobs", "0").expect("+PONG\r\n");
            Client.of(server)
                    .send("BLPOP", "jobs", "0.01")
                    .expect("*-1\r\n")
                    .send("RPUSH", "jobs", "x")
                    .expect(":1\r\n");
            waiter.expect("*2\r\n$4\r\njobs\r\n$1\r\nx\r\n");
        });
    }

    @Test
    void aClientThatLeavesWhileBlockedTakesNoItemWithIt() throws Exception {
        Asyncio.run(() -> {
            Server server = start();
            Client leaver = Client.of(server).send("BLPOP", "jobs", "0");
            leaver.peer.writer().writeEof();
            leaver.expect("*-1\r\n");
            Client.of(server)
                    .send("RPUSH", "jobs", "x")
                    .send("BLPOP", "jobs", "0")
                    .expect(":1\r\n*2\r\n$4\r\njobs\r\n$1\r\nx\r\n");
        });
    }

    @Test
    void aWrongCommandGetsAnErrorAndTheConnectionGoesOn() throws Exception {
        Asyncio.run(() -> {
            Client client = Client.of(start());
            assertTrue(client.send("GET").line().startsWith("-ERR use PING"));
            assertTrue(client.send("BLPOP", "k", "-1").line().startsWith("-ERR use PING"));
            client.send("PING", "hi").expect("$2\r\nhi\r\n");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*x\r\n",
                "*0\r\n",
                "*1\r\n:1\r\n",
                "*1\r\n*1\r\n:1\r\n",
                "*99999999\r\n",
                "$-5\r\n",
                "*1\r\n$500000000\r\n"
            })
    void whatIsNoCommandGetsAnErrorAndAClose(String input) throws Exception {
        Asyncio.run(() -> {
            Client client = Client.of(start()).raw(input);
            assertTrue(client.line().startsWith("-ERR Protocol error"));
            assertNull(client.peer.reader().read(1));
        });
    }
}
