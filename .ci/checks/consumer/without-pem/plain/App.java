package plain;

import io.asyncio.Asyncio;
import io.asyncio.net.Tls;
import java.nio.file.Path;

/** Runs a loop without Bouncy Castle, and prints why it cannot read a PEM file. Argument: CERT. */
public final class App {
    private App() {}

    public static void main(String[] args) throws Exception {
        System.out.println(Asyncio.run(() -> "it runs"));
        try {
            Tls.client().withTrust(Path.of(args[0]));
        } catch (UnsupportedOperationException refusal) {
            System.out.println(refusal.getMessage());
        }
    }
}
