import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.net.Tls;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.nio.file.Path;
import javax.net.ssl.SSLHandshakeException;

/**
 * Our side of STARTTLS for tls_interop.py, in as much of SMTP as {@code openssl s_client} needs.
 *
 * <pre>
 * server CHAIN KEY           upgrades on request, and then echoes lines
 * client CA PORT MESSAGE     upgrades, sends the message, and prints the reply
 * </pre>
 */
final class StartTlsPeer {
    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("server")) {
            Tls tls = Tls.server(Path.of(arguments[1]), Path.of(arguments[2]));
            Asyncio.run(() -> {
                Server server = Streams.startServer((reader, writer) -> serve(reader, writer, tls), "127.0.0.1", 0);
                System.out.println("Serving on 127.0.0.1:" + server.port());
                server.serveForever();
            });
            return;
        }
        Tls tls = Tls.client().withTrust(Path.of(arguments[1]));
        try {
            System.out.print(Asyncio.run(() -> ask(Integer.parseInt(arguments[2]), tls, arguments[3])));
        } catch (SSLHandshakeException refusal) {
            System.err.println("error: " + refusal.getMessage());
            System.exit(1);
        }
    }

    private static void serve(StreamReader reader, StreamWriter writer, Tls tls) throws IOException {
        writer.write("220 ready\r\n".getBytes(UTF_8));
        for (byte[] line; (line = reader.readLine()) != null; ) {
            if (writer.sslSession() != null) {
                writer.write(line);
            } else if (new String(line, UTF_8).startsWith("STARTTLS")) {
                writer.write("220 go ahead\r\n".getBytes(UTF_8));
                writer.startTls(tls);
            } else {
                writer.write("250 STARTTLS\r\n".getBytes(UTF_8));
            }
            writer.drain();
        }
    }

    private static String ask(int port, Tls tls, String message) throws IOException {
        try (StreamPair server = Streams.openConnection("localhost", port)) {
            server.reader().readLine();
            server.writer().write("STARTTLS\r\n".getBytes(UTF_8));
            server.reader().readLine();
            server.writer().startTls(tls);
            server.writer().write((message + "\n").getBytes(UTF_8));
            return new String(server.reader().readUntil(new byte[] {'\n'}), UTF_8);
        }
    }
}
