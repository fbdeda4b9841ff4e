package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.nio.file.Path;

/** Echoes a line over TLS, and prints it with the task mode. Arguments: CERT KEY. */
public final class App {
    private App() {}

    public static void main(String[] args) throws Exception {
        Path certificate = Path.of(args[0]);
        ServerOptions serving = ServerOptions.DEFAULT.withTls(Tls.server(certificate, Path.of(args[1])));
        ConnectOptions connecting = ConnectOptions.DEFAULT.withTls(Tls.client().withTrust(certificate));
        Asyncio.run(() -> {
            Server server = Streams.startServer((reader, writer) -> writer.write(reader.readLine()), "127.0.0.1", 0, serving);
            try (StreamPair peer = Streams.openConnection("127.0.0.1", server.port(), connecting)) {
                peer.writer().write("hello\n".getBytes(UTF_8));
                String reply = new String(peer.reader().readLine(), UTF_8).strip();
                System.out.println(reply + " " + Asyncio.getRunningLoop().statistics().taskMode());
            }
        });
    }
}
