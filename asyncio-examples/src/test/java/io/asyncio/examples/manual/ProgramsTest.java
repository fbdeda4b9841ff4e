package io.asyncio.examples.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.asyncio.support.ChildJvm;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each of the manual's whole servers as a program. */
final class ProgramsTest {
    static Stream<Arguments> servers() {
        return Stream.of(
                arguments(Echo.class, "hello\n"),
                arguments(EchoServer.class, "hello\n"),
                arguments(ShoutServer.class, "HELLO\n"),
                arguments(ShoutApp.class, "HELLO\n"),
                arguments(ShoutOnEveryCore.class, "HELLO\n"));
    }

    @ParameterizedTest
    @MethodSource("servers")
    void itAnswersOnThePortThatItPrints(Class<?> program, String reply) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), program)) {
            child.awaitOutput("ing on ");
            String port = child.output().replaceAll("(?s).*ing on (?:port |/?127\\.0\\.0\\.1:)(\\d+).*", "$1");
            try (Socket client = new Socket("127.0.0.1", Integer.parseInt(port))) {
                client.setSoTimeout(30_000);
                client.getOutputStream().write("hello\n".getBytes(UTF_8));
                client.shutdownOutput();
                assertEquals(reply, new String(client.getInputStream().readAllBytes(), UTF_8));
            }
        }
    }
}
