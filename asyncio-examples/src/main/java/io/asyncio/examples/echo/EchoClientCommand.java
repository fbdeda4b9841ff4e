package io.asyncio.examples.echo;

import static io.asyncio.Asyncio.withTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Tls;
import java.io.IOException;
import java.net.ConnectException;
import java.net.PortUnreachableException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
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

    @Option(names = "--ca", paramLabel = "PEM", description = "Speak TLS, and trust the certificates in this file.")
    @Nullable
    Path ca;

    @Parameters(paramLabel = "MESSAGE")
    String message = "";

    @Override
    public Integer call() throws Exception {
        if (udp && ca != null) {
            throw new IllegalArgumentException("--ca is for TCP; leave out it or --udp");
        }
        ConnectOptions options = ca == null
                ? ConnectOptions.DEFAULT
                : ConnectOptions.DEFAULT.withTls(Tls.client().withTrust(ca));
        try {
            byte[] reply = Asyncio.run(() -> withTimeout(PATIENCE, () -> exchange(options, message.getBytes(UTF_8))));
            System.out.println(new String(reply, UTF_8));
            return 0;
        } catch (TimeoutException silence) {
            throw new TimeoutException("Timed out: no reply from " + server + " in " + PATIENCE.toSeconds() + " s");
        } catch (PortUnreachableException refusal) {
            throw new IOException("Cannot reach " + server + ": Connection refused, as nothing listens on that port");
        } catch (ConnectException | UnknownHostException | SSLHandshakeException named) {
            throw named;
        } catch (IOException failure) {
            throw new IOException("No reply from " + server + ": " + failure.getMessage(), failure);
        }
    }

    private byte[] exchange(ConnectOptions options, byte[] bytes) throws Exception {
        String host = server.host();
        int port = server.port();
        if (style == Style.STREAMS) {
            return udp ? StreamClient.overUdp(host, port, bytes) : StreamClient.overTcp(host, port, options, bytes);
        }
        return udp
                ? UdpProtocolClient.exchange(host, port, bytes)
                : ProtocolClient.exchange(host, port, options, bytes);
    }
}
