package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Asyncio;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;

/** The README's server, which has no flow control of its own. */
public final class Echo implements Protocol {
    private Transport transport;

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
    }

    @Override
    public void dataReceived(byte[] data) {
        transport.write(data);
    }

    public static void main(String[] args) throws Exception {
        Asyncio.run(() -> {
            Server server = await(getRunningLoop().createServer(Echo::new, "127.0.0.1", 0));
            System.out.println("Serving on 127.0.0.1:" + server.port());
            server.serveForever();
        });
    }
}
