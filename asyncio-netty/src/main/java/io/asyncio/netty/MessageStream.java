package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.CancelledError;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Failures;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.TaskThread;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A suspending {@link #receive} and {@link #send} at the end of a pipeline of Netty codecs.
 *
 * <pre>{@code
 * try (MessageStream<FullHttpResponse, HttpRequest> http = MessageStream.connect(
 *         host, port, FullHttpResponse.class, new HttpClientCodec(), new HttpObjectAggregator(1 << 20))) {
 *     http.send(request);
 *     return http.receive().content().toString(UTF_8);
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
         * When this ends, the stream is closed. An exception is reported, unless it is the connection's own failure,
         * such as a reset.
         */
        void run(MessageStream<In, Out> stream) throws Exception;
    }

    private final Scheduler scheduler;
    private final Transport transport;
    private final MessageInput<In> input;
    private final MessageOutput output;

    MessageStream(Scheduler scheduler, Transport transport, MessageInput<In> input, MessageOutput output) {
        this.scheduler = scheduler;
        this.transport = transport;
        this.input = input;
        this.output = output;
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
        MessageProtocol<In, Out> protocol = new MessageProtocol<>(inbound, List.of(codecs), null);
        try {
            awaitIo(NettyLoop.running().createConnection(() -> protocol, address, options));
        } catch (CancelledError cancellation) {
            protocol.abandon();
            throw cancellation;
        }
        return protocol.stream();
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
        return awaitIo(NettyLoop.running().createServer(protocols(session, inbound, codecs), host, port));
    }

    /** The protocols of {@link #startServer}, for any {@code createServer} of a {@link NettyLoop} or its group. */
    public static <In, Out> ProtocolFactory<Protocol> protocols(
            Session<In, Out> session, Class<In> inbound, Supplier<? extends List<? extends ChannelHandler>> codecs) {
        requireNonNull(session, "session");
        requireNonNull(inbound, "inbound");
        requireNonNull(codecs, "codecs");
        return () -> new MessageProtocol<>(inbound, codecs.get(), session);
    }

    private static <T> T awaitIo(Future<T> future) throws IOException {
        try {
            return future.await();
        } catch (Exception failure) {
            throw asIo(failure);
        }
    }

    /** Throws an unchecked failure as it is, and returns any other for the caller to throw. */
    static IOException asIo(Throwable failure) {
        if (failure instanceof RuntimeException || failure instanceof Error) {
            throw Failures.rethrow(failure);
        }
        return failure instanceof IOException io ? io : new IOException(failure);
    }

    /**
     * Releases the message before, and suspends until there is another. Returns null at the end of the input. One task
     * at a time may call it. A cancellation loses no message.
     *
     * <p>A failure comes after the messages that preceded it, and then at every call. After a codec's, such as a
     * {@code DecoderException}, the stream can still send. A message that ends with the connection is not received if
     * that was reset, or cut below TLS.
     *
     * @throws IOException if the connection failed
     * @throws IllegalStateException naming its type, if a message is no {@code In}
     */
    public @Nullable In receive() throws IOException {
        checkInTask("MessageStream.receive");
        return input.receive();
    }

    /**
     * Encodes and queues {@code message}, then suspends while the backlog is over the transport's marks. It takes over
     * one reference to the message, whatever happens. A cancellation loses nothing: the message stays queued.
     *
     * @throws IOException if the connection has ended, so that messages may have been discarded
     * @throws IllegalArgumentException if the codecs cannot encode it
     */
    public void send(Out message) throws IOException {
        requireNonNull(message, "message");
        try {
            checkInTask("MessageStream.send");
        } catch (IllegalStateException misuse) {
            ReferenceCountUtil.release(message);
            throw misuse;
        }
        output.send(message);
    }

    /**
     * Suspends until a codec has fired a user event of this type, such as the end of a WebSocket handshake, and takes
     * it. The last 16 are kept, so the event may have come before the call. One that holds buffers is released
     * when the next is taken, or at the close. A cancellation loses nothing.
     *
     * @throws IOException if the input ends first
     */
    public <E> E awaitEvent(Class<E> type) throws IOException {
        return type.cast(awaitEvent(type::isInstance, type.getName()));
    }

    /** Suspends as {@link #awaitEvent(Class)} does, for an event that is a constant. */
    public void awaitEvent(Enum<?> event) throws IOException {
        awaitEvent(event::equals, event.name());
    }

    private Object awaitEvent(Predicate<Object> wanted, String name) throws IOException {
        checkInTask("MessageStream.awaitEvent");
        return input.awaitEvent(wanted, name);
    }

    /**
     * Suspends until the input has ended or failed, and takes no message: the way to notice that a client has left
     * while its request is being worked on. An end that lies behind more than 64 KiB of waiting messages is noticed
     * only as those are received. A cancellation changes nothing.
     */
    public void awaitEndOfInput() {
        checkInTask("MessageStream.awaitEndOfInput");
        input.awaitEnd();
    }

    /** The transport underneath, for its addresses, TLS session and marks, and for {@code writeEof} and {@code abort}. */
    public Transport transport() {
        return transport;
    }

    /** The channel underneath. Change its pipeline inside {@link NettyLoop#onLoop}. */
    public Channel channel() {
        return requireNonNull(transport.unwrap(Channel.class));
    }

    /**
     * Releases the last message received and those never received, sends what is queued in the background, and then
     * closes. It never suspends or throws. Thread-safe.
     */
    @Override
    public void close() {
        scheduler.runOrSubmit(() -> {
            input.close();
            transport.close();
        });
    }

    private void checkInTask(String what) {
        TaskThread.require(what);
        scheduler.checkThread(what);
    }

    @Override
    public String toString() {
        return "MessageStream on " + transport;
    }
}
