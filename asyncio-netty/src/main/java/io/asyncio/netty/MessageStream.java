package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.CancelledError;
import io.asyncio.internal.flow.StreamFailures;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.asyncio.netty.internal.message.MessageProtocol;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A suspending {@link #receive} and {@link #send} at the end of a pipeline of Netty codecs.
 *
 * <pre>{@code
 * try (MessageStream<FullHttpResponse, HttpRequest> http = MessageStream.connect(
 *         host, port, FullHttpResponse.class, new HttpClientCodec(), new HttpObjectAggregator(1 << 20))) {
 *     http.send(request);
 *     FullHttpResponse response = http.receive();
 *     return response == null ? "no answer" : response.content().toString(UTF_8);
 * }
 * }</pre>
 *
 * <p>The channel stops reading while messages wait to be received, and {@code send} waits while the peer is slow.
 * Reference counts are as in a {@code SimpleChannelInboundHandler}: the stream releases what it received, so retain a
 * message in order to keep it or send it on. For a pipeline of the host's own, see {@link MessageHandler}.
 *
 * @param <In> what the codecs decode
 * @param <Out> what they encode
 */
@SuppressWarnings("TypeParameterNaming")
public final class MessageStream<In, Out> implements AutoCloseable {
    /**
     * Serves one connection, in a task of its own.
     *
     * @param <In> what it receives
     * @param <Out> what it sends
     */
    @FunctionalInterface
    public interface Session<In, Out> {
        /**
         * When this returns, the stream is flushed and closed. An exception or a cancellation has the effect that it
         * has in a {@link io.asyncio.streams.ClientHandler}: most cut the connection.
         */
        void run(MessageStream<In, Out> stream) throws Exception;
    }

    private final MessageProtocol<In> connection;

    /** Held so that the collector tells when a stream is dropped while open. */
    @SuppressWarnings("unused")
    private final @Nullable Object token;

    private MessageStream(MessageProtocol<In> connection, @Nullable Object token) {
        this.connection = connection;
        this.token = token;
    }

    static <In, Out> Protocol protocol(
            Session<In, Out> session, Class<In> inbound, List<? extends ChannelHandler> codecs) {
        requireNonNull(session, "session");
        return new MessageProtocol<>(inbound, codecs, connection -> session.run(new MessageStream<>(connection, null)));
    }

    /**
     * Suspends until connected, and puts {@code codecs} in the pipeline in the order given. A cancellation leaves
     * nothing open.
     */
    public static <In, Out> MessageStream<In, Out> connect(
            String host, int port, Class<In> inbound, ChannelHandler... codecs) throws IOException {
        return connect(InetSocketAddress.createUnresolved(host, port), ConnectOptions.DEFAULT, inbound, codecs);
    }

    /** Suspends as {@link #connect(String, int, Class, ChannelHandler...)} does, for any address and with options. */
    public static <In, Out> MessageStream<In, Out> connect(
            SocketAddress address, ConnectOptions options, Class<In> inbound, ChannelHandler... codecs)
            throws IOException {
        TaskThread.require("MessageStream.connect");
        MessageProtocol<In> protocol = new MessageProtocol<>(inbound, List.of(codecs), null);
        try {
            StreamFailures.await(NettyLoop.running().createConnection(() -> protocol, address, options));
        } catch (CancelledError cancellation) {
            // Nobody will take the stream, which may have messages already.
            protocol.close();
            throw cancellation;
        }
        return new MessageStream<>(protocol, protocol.handOver());
    }

    /**
     * Suspends until it listens. Each client gets new handlers from {@code codecs}, and {@code session} in a task of its
     * own. A cancellation leaves nothing open. For options, or a {@link NettyLoopGroup}, see {@link #protocols}.
     */
    public static <In, Out> Server startServer(
            Session<In, Out> session,
            String host,
            int port,
            Class<In> inbound,
            Supplier<? extends List<? extends ChannelHandler>> codecs)
            throws IOException {
        TaskThread.require("MessageStream.startServer");
        return StreamFailures.await(NettyLoop.running().createServer(protocols(session, inbound, codecs), host, port));
    }

    /** The protocols of {@link #startServer}, for any {@code createServer} of a {@link NettyLoop} or its group. */
    public static <In, Out> ProtocolFactory<Protocol> protocols(
            Session<In, Out> session, Class<In> inbound, Supplier<? extends List<? extends ChannelHandler>> codecs) {
        requireNonNull(session, "session");
        requireNonNull(inbound, "inbound");
        requireNonNull(codecs, "codecs");
        return () -> protocol(session, inbound, codecs.get());
    }

    /**
     * Releases the message before, and suspends until there is another. Returns null at the end of the input,
     * which on an HTTP/2 stream is END_STREAM. One task
     * at a time may call it. A cancellation loses no message.
     *
     * <p>A failure comes after the messages that preceded it, and then at every call. After a codec's, such as a
     * {@code DecoderException}, the stream can still send. A message that ends with the connection is not received if
     * that was reset, or cut below TLS.
     *
     * @throws IOException if the connection failed, or an {@code EOFException} if the input ended within a message that
     *     an aggregator was gathering
     * @throws IllegalStateException naming its type, if a message is no {@code In}
     */
    public @Nullable In receive() throws IOException {
        return connection.receive();
    }

    /**
     * Encodes and queues {@code message}, then suspends while the backlog is over the transport's marks. It takes over
     * one reference to the message, whatever happens. A cancellation loses nothing: the message stays queued.
     *
     * <p>You may refill an array once this returns, if you sent it bare, in a buffer, or as the content of an HTTP
     * message or a WebSocket data frame. Any other message may read from its array until it has been sent.
     *
     * <p>If the encoders are all Netty's own, and have already taken messages of this class and about this size, a short
     * string, buffer, or HTTP, WebSocket or Redis message is copied, and encoded only as the loop flushes. If they refuse
     * it after all, as with an HTTP response inside another, that is reported and the connection is cut.
     *
     * @throws IOException if the connection has ended, so that messages may have been discarded
     * @throws IllegalArgumentException if the codecs cannot encode it
     */
    public void send(Out message) throws IOException {
        connection.send(requireNonNull(message, "message"));
    }

    /**
     * Suspends until a codec has fired a user event of this type, such as the end of a WebSocket handshake, and takes
     * it. The last 16 are kept, so the event may have come before the call. One that holds buffers is released
     * when the next is taken, or at the close. A cancellation loses nothing.
     *
     * @throws IOException if the input ends first
     */
    public <E> E awaitEvent(Class<E> type) throws IOException {
        return type.cast(connection.awaitEvent(type::isInstance, type.getName()));
    }

    /** Suspends as {@link #awaitEvent(Class)} does, for an event that is a constant. */
    public void awaitEvent(Enum<?> event) throws IOException {
        connection.awaitEvent(event::equals, event.name());
    }

    /**
     * Suspends until the input has ended or failed, and takes no message: the way to notice that a client has left
     * while its request is being worked on. An end that lies behind more than 64 KiB of waiting messages is noticed
     * only as those are received. On an HTTP/2 stream, where every whole request ends the input, it waits for the reset
     * or the loss of the stream. A cancellation changes nothing.
     */
    public void awaitEndOfInput() {
        connection.awaitEndOfInput();
    }

    /** The transport underneath, for its addresses, TLS session and marks, and for {@code writeEof} and {@code abort}. */
    public Transport transport() {
        return connection.transport();
    }

    /** The channel underneath. Change its pipeline inside {@link NettyLoop#onLoop}. */
    public Channel channel() {
        return requireNonNull(transport().unwrap(Channel.class));
    }

    /**
     * Releases the last message received and those never received, sends what is queued in the background, and then
     * closes. It never suspends or throws. Thread-safe.
     */
    @Override
    public void close() {
        connection.close();
    }

    @Override
    public String toString() {
        return "MessageStream on " + transport();
    }
}
