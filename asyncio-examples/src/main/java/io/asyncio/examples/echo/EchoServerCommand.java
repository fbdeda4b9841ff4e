package io.asyncio.examples.echo;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Runner;
import io.asyncio.examples.cli.Endpoint;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.NettyLoopGroup;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncEvent;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code echo-server} command. */
@Command(name = "echo-server", description = "Echoes what clients send, until SIGINT or SIGTERM.")
public final class EchoServerCommand implements Callable<Integer> {
    @Mixin
    Endpoint address = new Endpoint();

    @Option(names = "--style", description = "protocol (the default), streams, or embedded in a plain Netty app.")
    Style style = Style.PROTOCOL;

    @Option(names = "--udp", description = "Use UDP in place of TCP.")
    boolean udp;

    @Option(names = "--lines", description = "Echo line by line, with streams.")
    boolean lines;

    @Option(names = "--loops", paramLabel = "N", description = "Spread TCP connections over N loops. Default: 1.")
    int loops = 1;

    @Option(names = "--io", description = "nio (the default), epoll or io_uring.")
    IoBackend io = IoBackend.NIO;

    @Option(names = "--cert", paramLabel = "PEM", description = "Speak TLS, with this certificate and its issuers.")
    @Nullable
    Path cert;

    @Option(names = "--key", paramLabel = "PEM", description = "The certificate's private key. Default: the same file.")
    @Nullable
    Path key;

    @Override
    public Integer call() throws Exception {
        if (loops < 1) {
            throw new IllegalArgumentException("--loops must be 1 or more, not " + loops);
        }
        if (udp && lines) {
            throw new IllegalArgumentException("--lines is for TCP; leave out it or --udp");
        }
        if (cert == null && key != null) {
            throw new IllegalArgumentException("--key needs --cert");
        }
        if (udp && cert != null) {
            throw new IllegalArgumentException("--cert is for TCP; leave out it or --udp");
        }
        Tls tls = cert == null ? null : Tls.server(cert, key != null ? key : cert);
        ServerOptions options = tls == null ? ServerOptions.DEFAULT : ServerOptions.DEFAULT.withTls(tls);
        if (style == Style.EMBEDDED && udp) {
            NettyApp.serveUdp(NettyHost.start(io, loops), address);
        } else if (style == Style.EMBEDDED) {
            NettyApp.serveTcp(NettyHost.start(io, loops), address, tls, this::protocol);
        } else if (loops > 1 && !udp) {
            try (NettyLoopGroup group = NettyLoopGroup.create(loops, io);
                    Runner runner = new Runner()) {
                runner.run(() -> address.serve(
                        await(group.createServer(this::protocol, address.host(), address.port(), options))));
            }
        } else {
            try (Runner runner = new Runner(() -> NettyLoop.create(io))) {
                runner.run(() -> {
                    if (udp) {
                        serveUdp();
                    } else {
                        address.serve(await(getRunningLoop()
                                .createServer(this::protocol, address.host(), address.port(), options)));
                    }
                });
            }
        }
        return 0;
    }

    /** A stream server is a protocol server too: {@code Streams.startServer} makes this same protocol. */
    private Protocol protocol() {
        if (lines) {
            return new StreamReaderProtocol(new StreamReader(), StreamEcho::lines);
        }
        return style == Style.STREAMS ? new StreamReaderProtocol(new StreamReader(), StreamEcho::bytes) : new Echo();
    }

    private void serveUdp() throws Exception {
        DatagramOptions local = DatagramOptions.local(address.host(), address.port());
        if (style == Style.STREAMS) {
            DatagramStream socket = Streams.openDatagram(local);
            address.serve(socket.localAddress().getPort(), () -> StreamEcho.datagrams(socket));
        } else {
            var endpoint = await(getRunningLoop().createDatagramEndpoint(UdpEcho::new, local));
            address.serve(endpoint.transport().localAddress().getPort(), new AsyncEvent()::await);
        }
    }
}
