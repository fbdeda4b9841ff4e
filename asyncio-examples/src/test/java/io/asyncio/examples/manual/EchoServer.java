package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Asyncio;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;

public final class EchoServer implements Protocol {
    private Transport transport;

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
    }

    @Override
    public void dataReceived(byte[] data) {
        transport.write(data);
    }

    @Override
    public void pauseWriting() {
        transport.pauseReading();
    }

    @Override
    public void resumeWriting() {
        transport.resumeReading();
    }

    public static void main(String[] args) throws Exception {
        Asyncio.run(() -> {
            Server server = await(getRunningLoop().createServer(EchoServer::new, "127.0.0.1", 0));
            System.out.println("listening on port " + server.port());
            server.serveForever();
        });
    }
}
