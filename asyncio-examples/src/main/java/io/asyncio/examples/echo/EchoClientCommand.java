package io.asyncio.examples.echo;

import static io.asyncio.Asyncio.withTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.net.ConnectOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.PortUnreachableException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code echo-client} command. */
@Command(name = "echo-client", description = "Sends a message and prints the reply.")
public final class EchoClientCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    @Mixin
    Endpoint server = new Endpoint();

    @Option(names = "--style", description = "protocol (the default) or streams.")
    Style style = Style.PROTOCOL;

    @Option(names = "--udp", description = "Use UDP in place of TCP.")
    boolean udp;

    @Parameters(paramLabel = "MESSAGE")
    String message = "";

    @Override
    public Integer call() throws Exception {
        try {
            byte[] reply = Asyncio.run(() -> withTimeout(PATIENCE, () -> exchange(message.getBytes(UTF_8))));
            System.out.println(new String(reply, UTF_8));
            return 0;
        } catch (TimeoutException silence) {
            throw new TimeoutException("Timed out: no reply from " + server + " in " + PATIENCE.toSeconds() + " s");
        } catch (PortUnreachableException refusal) {
            throw new IOException("Cannot reach " + server + ": Connection refused, as nothing listens on that port");
        } catch (ConnectException | UnknownHostException named) {
            throw named;
        } catch (IOException failure) {
            throw new IOException("No reply from " + server + ": " + failure.getMessage(), failure);
        }
    }

    private byte[] exchange(byte[] bytes) throws Exception {
        String host = server.host();
        int port = server.port();
        if (style == Style.STREAMS) {
            return udp
                    ? StreamClient.overUdp(host, port, bytes)
                    : StreamClient.overTcp(host, port, ConnectOptions.DEFAULT, bytes);
        }
        return udp
                ? UdpProtocolClient.exchange(host, port, bytes)
                : ProtocolClient.exchange(host, port, ConnectOptions.DEFAULT, bytes);
    }
}
