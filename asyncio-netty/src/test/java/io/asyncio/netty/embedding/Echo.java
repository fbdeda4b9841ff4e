package io.asyncio.netty.embedding;

import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** An echo that lets a test's thread see what happened to it. */
class Echo implements Protocol {
    final CompletableFuture<Transport> made = new CompletableFuture<>();
    final CompletableFuture<Throwable> lost = new CompletableFuture<>();
    final List<String> received = new CopyOnWriteArrayList<>();
    Transport transport;

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
        made.complete(transport);
    }

    @Override
    public void dataReceived(byte[] data) {
        received.add(Peer.text(data));
        transport.write(data);
    }

    @Override
    public void connectionLost(Throwable cause) {
        lost.complete(cause);
    }
}
