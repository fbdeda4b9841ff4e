package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.internal.connect.Listening;
import io.asyncio.internal.connect.SocketServer;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Several loops, each running on a thread of its own, for using every core. Each connection stays on one loop, so its
 * own state needs no lock; state that connections share does, or a copy for each loop. Thread-safe.
 *
 * <p>If a loop dies, that is logged and the whole group ends. The suspending methods of its servers then throw an
 * {@link IllegalStateException} with the cause, and so does {@link #close}.
 *
 * <pre>{@code
 * try (NettyLoopGroup group = NettyLoopGroup.create()) {
 *     Asyncio.run(() -> await(group.createServer(Echo::new, "0.0.0.0", 8888)).serveForever());
 * }
 * }</pre>
 */
public final class NettyLoopGroup implements AutoCloseable {
    private final List<GroupMember> members;
    private final List<NettyLoop> loops;
    private final AtomicInteger turn = new AtomicInteger();

    /** Fails when a loop dies. */
    private final CompletableFuture<Boolean> life;

    private NettyLoopGroup(List<GroupMember> members, CompletableFuture<Boolean> life) {
        this.life = life;
        this.members = members;
        this.loops = members.stream().map(GroupMember::loop).toList();
        life.whenComplete((never, failure) -> members.forEach(GroupMember::askToEnd));
    }

    private static void died(NettyLoop loop, Throwable cause, CompletableFuture<Boolean> life) {
        String message = loop + " of a NettyLoopGroup has died, and the group ends with it";
        life.completeExceptionally(new IllegalStateException(message, cause));
        Log.error(message, cause);
    }

    /** Throws if a loop has died. */
    void checkAlive() {
        try {
            life.getNow(true);
        } catch (CompletionException dead) {
            Throwable death = requireNonNull(dead.getCause());
            throw new IllegalStateException(death.getMessage(), death.getCause());
        }
    }

    /** A running NIO loop for each core. */
    public static NettyLoopGroup create() {
        return create(Runtime.getRuntime().availableProcessors());
    }

    /** {@code size} running NIO loops. */
    public static NettyLoopGroup create(int size) {
        return create(size, IoBackend.NIO);
    }

    /**
     * {@code size} running loops on {@code backend}.
     *
     * @throws UnsupportedOperationException saying why, if the back end is not available
     */
    public static NettyLoopGroup create(int size, IoBackend backend) {
        if (size < 1) {
            throw new IllegalArgumentException("A NettyLoopGroup needs 1 loop or more, not " + size);
        }
        List<GroupMember> members = new ArrayList<>();
        CompletableFuture<Boolean> life = new CompletableFuture<>();
        try {
            while (members.size() < size) {
                NettyLoop loop = NettyLoop.create(backend);
                members.add(new GroupMember(loop, cause -> died(loop, cause, life)));
            }
        } catch (RuntimeException | Error failure) {
            new NettyLoopGroup(members, life).close();
            throw failure;
        }
        return new NettyLoopGroup(members, life);
    }

    /** The loops. */
    public List<NettyLoop> loops() {
        return loops;
    }

    /** Each loop in turn. */
    public NettyLoop next() {
        return loops.get(Math.floorMod(turn.getAndIncrement(), loops.size()));
    }

    /**
     * Starts {@code action} as a task on every loop. The result completes when all have ended, or with the first
     * failure. That cancels the other tasks, and so does cancelling the result.
     */
    public CompletableFuture<@Nullable Void> runOnEach(Action action) {
        checkAlive();
        return Asyncio.runCoroutineThreadsafe(
                () -> {
                    List<Future<?>> tasks = new ArrayList<>();
                    loops.forEach(loop -> tasks.add(Asyncio.wrapFuture(Asyncio.runCoroutineThreadsafe(action, loop))));
                    try {
                        Asyncio.gather(tasks).await();
                    } finally {
                        tasks.forEach(Future::cancel);
                    }
                },
                loops.get(0));
    }

    /** As {@link #createServer(ProtocolFactory, List, ServerOptions)}, on one host with the default options. */
    public CompletableFuture<Server> createServer(ProtocolFactory<? extends Protocol> factory, String host, int port) {
        return createServer(factory, host, port, ServerOptions.DEFAULT);
    }

    /** As {@link #createServer(ProtocolFactory, List, ServerOptions)}, on one host. */
    public CompletableFuture<Server> createServer(
            ProtocolFactory<? extends Protocol> factory, String host, int port, ServerOptions options) {
        return createServer(factory, List.of(InetSocketAddress.createUnresolved(host, port)), options);
    }

    /**
     * A server whose connections go to the loops in turn; {@code factory} is called on each connection's loop. Any
     * thread may use the server, and a task of any loop may call its suspending methods.
     */
    public CompletableFuture<Server> createServer(
            ProtocolFactory<? extends Protocol> factory,
            List<? extends SocketAddress> addresses,
            ServerOptions options) {
        checkAlive();
        NettyLoop home = loops.get(0);
        CompletableFuture<Server> result = new CompletableFuture<>();
        Asyncio.runCoroutineThreadsafe(
                        () -> {
                            var listening =
                                    new Listening(home.backend, factory, addresses, options, () -> next().backend);
                            var server = (SocketServer)
                                    Asyncio.wrapFuture(listening.start()).await();
                            if (!result.complete(new SharedServer(this, home, server))) {
                                server.close();
                            }
                        },
                        home)
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        result.completeExceptionally(failure);
                    }
                });
        return result;
    }

    /** As {@link #startServer(ClientHandler, String, int, ServerOptions)}, with the default options. */
    public CompletableFuture<Server> startServer(ClientHandler handler, String host, int port) {
        return startServer(handler, host, port, ServerOptions.DEFAULT);
    }

    /** As {@link #createServer(ProtocolFactory, List, ServerOptions)}, with a task and streams for each client. */
    public CompletableFuture<Server> startServer(ClientHandler handler, String host, int port, ServerOptions options) {
        return createServer(
                () -> new StreamReaderProtocol(new StreamReader(options.streamLimit()), handler), host, port, options);
    }

    /**
     * Ends each loop as {@code Asyncio.run} ends its own, by cancelling the tasks and then flushing and closing the
     * connections, and waits until all have: a task of another loop suspends, and its cancellation only ends the
     * wait. On one of the group's loops, or in any callback, it only asks them to end.
     *
     * @throws IllegalStateException if a loop had died
     */
    @Override
    public void close() {
        members.forEach(GroupMember::askToEnd);
        if (Scheduler.running() == null) {
            members.forEach(GroupMember::awaitEnd);
        } else if (Asyncio.currentTask() != null && !loops.contains(Asyncio.getRunningLoop())) {
            members.forEach(GroupMember::awaitEndInTask);
        }
        checkAlive();
    }
}
