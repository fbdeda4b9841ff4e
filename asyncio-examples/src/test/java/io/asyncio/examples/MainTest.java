package io.asyncio.examples;

import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.ChildJvm;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class MainTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private static String succeeds(String line) throws Exception {
        String[] arguments = line.isEmpty() ? new String[0] : line.split(" ");
        return Printed.by(() -> assertEquals(0, Main.commandLine().execute(arguments)));
    }

    private static void assertFailsInOneLine(String line, String naming) {
        StringWriter errors = new StringWriter();
        assertNotEquals(
                0, Main.commandLine().setErr(new PrintWriter(errors, true)).execute(line.split(" ")));
        assertEquals(1, errors.toString().lines().count(), errors.toString());
        assertTrue(errors.toString().contains(naming), errors.toString());
    }

    @Test
    void withNoArgumentsEachClientGetsItsEcho() throws Exception {
        String printed = succeeds("");
        for (String client : List.of("TCP protocol", "TCP stream", "UDP protocol", "UDP stream")) {
            assertTrue(printed.contains("received  Hello from a " + client), printed);
        }
    }

    @Test
    void theWholeTourRunsOnNetty() throws Exception {
        String printed = succeeds("tour");
        assertTrue(printed.contains("runUntilComplete returned 2") && printed.contains("worker B is done"), printed);
    }

    @ParameterizedTest
    @CsvSource({
        "--style protocol, ''",
        "--style streams, ''",
        "--style embedded, ''",
        "--lines, ''",
        "--style streams --loops 2, ''",
        "--style protocol --udp, ' --udp'",
        "--style streams --udp, ' --udp'",
        "--style embedded --udp, ' --udp'",
    })
    void bothClientsGetTheirEchoAndASignalStopsTheServer(String serverOptions, String clientOptions) throws Exception {
        try (Serving server =
                Serving.start(List.of(), Main.class, ("echo-server --port 0 " + serverOptions).split(" "))) {
            for (String style : List.of("protocol", "streams")) {
                assertEquals(
                        "héllo\n",
                        succeeds("echo-client --style " + style + " --port " + server.port() + clientOptions
                                + " héllo"));
            }
            POSIX.assume();
            server.jvm().process().destroy();
            server.jvm().awaitExit();
            assertTrue(server.jvm().output().contains("Stopped"), server.jvm().output());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"protocol", "streams", "embedded"})
    void aTakenPortIsNamed(String style) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, LOOPBACK)) {
            int port = taken.getLocalPort();
            assertFailsInOneLine(
                    "echo-server --style " + style + " --port " + port,
                    "127.0.0.1:" + port + ": Address already in use");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--style protocol", "--style streams", "--style protocol --udp", "--style streams --udp"})
    void aRefusalNamesTheAddress(String options) throws Exception {
        int port;
        try (ServerSocket closed = new ServerSocket(0, 1, LOOPBACK)) {
            port = closed.getLocalPort();
        }
        assertFailsInOneLine(
                "echo-client " + options + " --port " + port + " hi", "127.0.0.1:" + port + ": Connection refused");
    }

    @Test
    void aUdpClientThatGetsNoAnswerTimesOut() throws Exception {
        try (DatagramSocket silent = new DatagramSocket(0, LOOPBACK)) {
            assertFailsInOneLine(
                    "echo-client --udp --port " + silent.getLocalPort() + " hi",
                    "no reply from 127.0.0.1:" + silent.getLocalPort());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"echo-client hi", "echo-server", "echo-server --style embedded"})
    void anUnknownHostIsNamed(String command, @TempDir Path folder) throws Exception {
        // An empty hosts file in place of the name service, so that nothing is asked of a real one.
        List<String> flags = List.of("-Djdk.net.hosts.file=" + Files.createFile(folder.resolve("hosts")));
        try (ChildJvm jvm = ChildJvm.start(flags, Main.class, (command + " --host nowhere.test").split(" "))) {
            assertEquals(1, jvm.awaitExit());
            assertEquals(1, jvm.output().lines().count(), jvm.output());
            assertTrue(jvm.output().contains("nowhere.test"), jvm.output());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "echo-server --port 70000, 70000",
        "echo-server --port many, many",
        "echo-server --style fancy, fancy",
        "echo-server --io kqueue, kqueue",
        "echo-server --loops 0, --loops",
        "echo-server --udp --lines, --lines",
        "echo-server --colour, --colour",
        "echo-client, MESSAGE",
        "tour 99, 99",
        "dance, dance",
    })
    void aBadOptionIsNamed(String line, String naming) {
        assertFailsInOneLine(line, naming);
    }
}
