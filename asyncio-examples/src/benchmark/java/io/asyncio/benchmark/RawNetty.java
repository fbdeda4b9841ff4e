package io.asyncio.benchmark;

import io.asyncio.examples.cli.NettyHost;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.socket.DatagramPacket;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import java.util.List;

/** An echo in plain Netty, with no copy. Arguments: tcp|lines|udp|tls IO [JDK|OPENSSL CERT KEY]. */
final class RawNetty {
    private RawNetty() {}

    public static void main(String[] args) throws Exception {
        NettyHost host = NettyHost.start(Listeners.backEnd(args[1]), 1);
        Responder echo = new Responder(message -> message);
        switch (args[0]) {
            case "tcp" -> Listeners.serve(host, channel -> List.of(echo));
            case "lines" ->
                Listeners.serve(host, channel -> List.of(new LineBasedFrameDecoder(65536, false, true), echo));
            case "tls" -> {
                SslContext tls = Listeners.sslContext(SslProvider.valueOf(args[2]), args[3], args[4]);
                Listeners.serve(host, channel -> List.of(tls.newHandler(channel.alloc()), echo));
            }
            case "udp" ->
                Listeners.serve(new Bootstrap()
                        .group(host.group())
                        .channel(host.datagramChannel())
                        .handler(new Responder(RawNetty::toSender)));
            default -> throw new IllegalArgumentException("No such echo: " + args[0]);
        }
    }

    private static Object toSender(Object message) {
        DatagramPacket packet = (DatagramPacket) message;
        return new DatagramPacket(packet.content(), packet.sender());
    }
}
