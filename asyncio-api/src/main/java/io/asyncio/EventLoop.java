package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.baton.TaskMode;
import io.asyncio.internal.connect.Adopting;
import io.asyncio.internal.connect.AdoptingListener;
import io.asyncio.internal.connect.Binding;
import io.asyncio.internal.connect.Connecting;
import io.asyncio.internal.connect.Listening;
import io.asyncio.internal.diagnosis.Watchdog;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.raw.RawSockets;
import io.asyncio.internal.raw.Readiness;
import io.asyncio.internal.scheduler.Gauges;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.UnretrievedFailures;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.internal.transport.FileSending;
import io.asyncio.internal.transport.Handshake;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Connection;
import io.asyncio.net.DatagramEndpoint;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.ReceivedDatagram;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs callbacks, tasks and I/O, one at a time. Each pass runs the callbacks that were ready when it began, then I/O,
 * then the timers that were due; what a pass schedules waits for the next.
 *
 * <p>No method here suspends: those that take time return a {@link Future}. While the loop runs, only its own tasks and
 * callbacks may call it, except for the methods marked thread-safe. Between runs nothing is delivered, and any one
 * thread may.
 *
 * <p>The implementations are {@code NettyLoop} and {@link io.asyncio.testing.VirtualLoop}.
 */
public abstract class EventLoop implements Executor, AutoCloseable {
    private static final AtomicInteger SERIALS = new AtomicInteger();

    static {
        Carriers.find();
        Watchdog.accompany(new Management());
    }

    final TaskList tasks = new TaskList();
    final ReferenceQueue<Object> abandoned = new ReferenceQueue<>();

    /** Only the foreign future keeps its entry alive, through its listener, which holds the key. */
    final Map<Subscription.Key, WeakReference<Subscription<?>>> subscriptions = new WeakHashMap<>();

    final DefaultExecutor defaultExecutor;
    final Lifecycle lifecycle;
    private final Scheduler scheduler;
    private final Backend backend;
    private final RawSockets rawSockets;
    private final SignalHandlers signalHandlers;
    private final int serial = SERIALS.incrementAndGet();
    private @Nullable ExceptionHandler exceptionHandler;

    /**
     * For this library's two loops only. Back ends are closed to third parties.
     *
     * @throws IllegalArgumentException unless {@code backend} is one of the library's own
     */
    @SuppressWarnings("this-escape")
    protected EventLoop(Object backend) {
        if (!(backend instanceof Backend ours)) {
            throw new IllegalArgumentException(
                    "EventLoop cannot be extended with " + backend + "; use NettyLoop or VirtualLoop");
        }
        this.backend = ours;
        scheduler = ours.scheduler();
        defaultExecutor = new DefaultExecutor(this);
        lifecycle = new Lifecycle(this, scheduler);
        scheduler.belongTo(lifecycle);
        rawSockets = new RawSockets(scheduler);
        signalHandlers = new SignalHandlers(this);
    }

    final Scheduler scheduler() {
        return scheduler;
    }

    // Running

    /**
     * Runs until {@link #stop}, blocking the caller. The loop can then be run again.
     *
     * @throws InterruptedException if SIGINT, SIGTERM or an interrupt of the caller stopped it
     */
    public final void runForever() throws InterruptedException {
        if (lifecycle.run("runForever", () -> null, scheduler::stop)) {
            throw new InterruptedException("runForever was interrupted");
        }
    }

    /**
     * Runs until {@code awaitable} is done, blocking the caller, and returns its result or throws its exception. A
     * lambda is run as a task.
     *
     * @throws InterruptedException if SIGINT, SIGTERM or an interrupt of the caller stopped it first
     * @throws IllegalStateException if {@link #stop} did
     */
    public final <T extends @Nullable Object> T runUntilComplete(Awaitable<T> awaitable) throws Exception {
        return runUntilDone(() -> ensureFuture(awaitable));
    }

    /** As {@link #runUntilComplete(Awaitable)}, for a task with no result. */
    public final void runUntilComplete(Action main) throws Exception {
        requireNonNull(main, "body");
        runUntilDone(() -> createTask(main));
    }

    private <T extends @Nullable Object> T runUntilDone(Supplier<Future<T>> goal) throws Exception {
        List<Future<T>> started = new ArrayList<>(1);
        Supplier<@Nullable Future<?>> start = () -> {
            started.add(goal.get());
            return started.get(0);
        };
        boolean interrupted = lifecycle.run("runUntilComplete", start, scheduler::stop);
        Future<T> future = started.get(0);
        if (interrupted) {
            if (!future.isDone()) {
                throw new InterruptedException("runUntilComplete was interrupted before " + future + " was done");
            }
            Thread.currentThread().interrupt();
        }
        return resultOfRun(future);
    }

    static <T extends @Nullable Object> T resultOfRun(Future<T> future) throws Exception {
        if (!future.isDone()) {
            throw new IllegalStateException(future.loop + " was stopped before " + future + " was done");
        }
        Throwable failure = future.retrieveFailure();
        if (failure != null) {
            Failures.leadWithUser(failure);
        }
        return future.result();
    }

    /** Ends the run once the current pass is over. Called before a run, it makes that run one pass long. */
    public final void stop() {
        lifecycle.ownedDriver("stop");
        scheduler.checkThread("EventLoop.stop");
        scheduler.stop();
    }

    /** Whether it is being run. Thread-safe. */
    public final boolean isRunning() {
        return scheduler.isRunning();
    }

    /** Whether it is closed. Thread-safe. */
    public final boolean isClosed() {
        return scheduler.isClosed();
    }

    /**
     * Frees a loop that is not running. Suspended tasks are unwound with an {@code Error}, so their {@code finally}
     * blocks run but cannot suspend; transports are aborted; pending callbacks are dropped. {@link Runner} ends all of
     * these gently first. Closing again does nothing.
     */
    @Override
    public final void close() {
        lifecycle.close();
    }

    // Callbacks

    /** The time on this loop's clock. Thread-safe. */
    public final LoopTime time() {
        return new LoopTime(scheduler.now());
    }

    /** Runs {@code callback} in the next pass, after those scheduled before it, in a copy of the current context. */
    public final Handle callSoon(Action callback) {
        return callSoon(callback, scheduler.copyVariables());
    }

    /** As {@link #callSoon(Action)}, in {@code context}. */
    public final Handle callSoon(Action callback, Context context) {
        return callSoon(callback, context.variables);
    }

    private Handle callSoon(Action callback, Variables variables) {
        checkUsable("EventLoop.callSoon");
        Callbacks.Soon handle = new Callbacks.Soon(this, callback, variables);
        scheduler.enqueue(handle);
        return handle;
    }

    /** As {@link #callSoon(Action)}, and wakes the loop. Thread-safe. */
    public final Handle callSoonThreadsafe(Action callback) {
        return callSoonThreadsafe(callback, new Context(scheduler.copyVariables()));
    }

    /** As {@link #callSoonThreadsafe(Action)}, in {@code context}. Thread-safe. */
    public final Handle callSoonThreadsafe(Action callback, Context context) {
        Callbacks.Soon handle = new Callbacks.Threadsafe(this, callback, context.variables);
        if (!scheduler.submit(handle)) {
            throw scheduler.closedError();
        }
        return handle;
    }

    /** {@link #callSoonThreadsafe(Action)}, for code that takes an {@code Executor}. Thread-safe. */
    @Override
    public final void execute(Runnable command) {
        try {
            callSoonThreadsafe(command::run);
        } catch (IllegalStateException closed) {
            throw new RejectedExecutionException(closed.getMessage(), closed);
        }
    }

    /** Runs {@code callback} once {@code delay} has passed, in a copy of the current context. */
    public final TimerHandle callLater(Duration delay, Action callback) {
        return callAt(time().plus(delay), callback);
    }

    /** As {@link #callLater(Duration, Action)}, in {@code context}. */
    public final TimerHandle callLater(Duration delay, Action callback, Context context) {
        return callAt(time().plus(delay), callback, context);
    }

    /** Runs {@code callback} at {@code when}. Callbacks for the same time run in the order they were scheduled. */
    public final TimerHandle callAt(LoopTime when, Action callback) {
        return callAt(when, callback, new Context(scheduler.copyVariables()));
    }

    /** As {@link #callAt(LoopTime, Action)}, in {@code context}. */
    public final TimerHandle callAt(LoopTime when, Action callback, Context context) {
        checkUsable("EventLoop.callLater or callAt");
        Callbacks.Timed handle = new Callbacks.Timed(this, when.nanos(), callback, context.variables);
        scheduler.schedule(handle);
        return handle;
    }

    // Futures and tasks

    /** A pending future of this loop. */
    public final <T extends @Nullable Object> Future<T> createFuture() {
        return new Future<>(this);
    }

    /** Starts {@code body} as a task in the next pass, in a copy of the current context. */
    public final <T extends @Nullable Object> Task<T> createTask(Awaitable<T> body) {
        return createTask(body, TaskOptions.DEFAULT);
    }

    /** As {@link #createTask(Awaitable)}, for a body with no value. */
    public final Task<@Nullable Void> createTask(Action body) {
        return createTask(body, TaskOptions.DEFAULT);
    }

    /** As {@link #createTask(Awaitable)}, with options. */
    public final <T extends @Nullable Object> Task<T> createTask(Awaitable<T> body, TaskOptions options) {
        return start(Task.withValue(this, body, options.name, admitTask(options)), options);
    }

    /** As {@link #createTask(Action)}, with options. */
    public final Task<@Nullable Void> createTask(Action body, TaskOptions options) {
        return start(Task.withNoValue(this, body, options.name, admitTask(options)), options);
    }

    /** The tasks that are not done, oldest first. */
    public final Set<Task<?>> allTasks() {
        scheduler.checkThread("EventLoop.allTasks");
        return new LinkedHashSet<>(tasks.snapshot());
    }

    /**
     * For a host's shutdown: lets the tasks go on for {@code grace}, and then cancels those that are left, except the
     * caller. The result is complete when they have ended, their clean-up included. Thread-safe.
     */
    public final CompletableFuture<@Nullable Void> cancelAll(Duration grace) {
        requireNonNull(grace, "grace");
        Task<?> caller = Task.currentOrNull();
        return isClosed()
                ? CompletableFuture.completedFuture(null)
                : Export.later(this, () -> Dismissal.start(this, grace, caller));
    }

    /** Throws if no task may be made now, and returns the variables that it is to have. */
    private Variables admitTask(TaskOptions options) {
        scheduler.checkThread("createTask");
        scheduler.checkNotClosing();
        TaskMode.advise(scheduler);
        return options.context != null ? options.context.variables : scheduler.copyVariables();
    }

    private <T extends @Nullable Object> Task<T> start(Task<T> task, TaskOptions options) {
        if (options.eagerStart && scheduler.isRunning()) {
            task.startEagerly();
        } else {
            task.startSoon();
        }
        return task;
    }

    final <T extends @Nullable Object> Future<T> ensureFuture(Awaitable<T> awaitable) {
        if (awaitable instanceof Future<T> future) {
            checkOwns(future);
            return future;
        }
        return createTask(awaitable);
    }

    @SuppressWarnings("ReferenceEquality")
    final void checkOwns(Future<?> future) {
        if (future.loop != this) {
            throw new IllegalArgumentException(future + " belongs to " + future.loop + ", not to " + this
                    + "; use Asyncio.wrapFuture(future.toCompletableFuture())");
        }
    }

    private void checkUsable(String what) {
        scheduler.checkThread(what);
        scheduler.checkOpen();
    }

    // Threads

    /**
     * Submits {@code work} to {@code executor} now, or to the default executor if that is null. The context is not
     * carried over. Cancelling the future keeps queued work from starting, but does not interrupt work that has.
     */
    public final <T extends @Nullable Object> Future<T> runInExecutor(@Nullable Executor executor, Callable<T> work) {
        checkUsable("EventLoop.runInExecutor");
        requireNonNull(work, "work");
        return Work.start(this, executor != null ? executor : defaultExecutor.get(), work);
    }

    /**
     * As {@link #runInExecutor(Executor, Callable)}, for work with no value.
     *
     * @param none leave it out. It makes this the last choice for a method reference that could have a value.
     */
    public final Future<@Nullable Void> runInExecutor(@Nullable Executor executor, Action work, Void... none) {
        return runInExecutor(executor, Bodies.of(work)::await);
    }

    /** Replaces the default executor, which has four threads more than there are cores. Closing shuts it down. */
    public final void setDefaultExecutor(ExecutorService executor) {
        checkUsable("EventLoop.setDefaultExecutor");
        defaultExecutor.set(requireNonNull(executor, "executor"));
    }

    /** Refuses further work for the default executor. The future tells whether its work ended in time; null is no limit. */
    public final Future<Boolean> shutdownDefaultExecutor(@Nullable Duration timeout) {
        checkUsable("EventLoop.shutdownDefaultExecutor");
        return defaultExecutor.shutDown(timeout);
    }

    // Failures

    /** Sets who receives failures that have no caller to go to. Null restores the default. */
    public final void setExceptionHandler(@Nullable ExceptionHandler handler) {
        scheduler.checkThread("EventLoop.setExceptionHandler");
        exceptionHandler = handler;
    }

    /** The handler that was set, or null. */
    public final @Nullable ExceptionHandler exceptionHandler() {
        return exceptionHandler;
    }

    /** Passes {@code report} to the exception handler, now. Nothing that the handler throws comes back. */
    public final void callExceptionHandler(ErrorReport report) {
        scheduler.checkThread("EventLoop.callExceptionHandler");
        if (exceptionHandler == null) {
            defaultExceptionHandler(report);
            return;
        }
        try {
            if (report.exception() != null) {
                Failures.leadWithUser(report.exception());
            }
            exceptionHandler.handle(this, report);
        } catch (Throwable failure) {
            defaultExceptionHandler(report);
            Log.error("The exception handler of " + this + " failed", failure);
        }
    }

    /** Logs {@code report} as an error, to the {@code System.Logger} named {@code io.asyncio}. */
    public final void defaultExceptionHandler(ErrorReport report) {
        Log.error(report.message(), report.exception());
    }

    final UnretrievedFailures.Entry trackFailure(Future<?> future, Throwable failure) {
        return scheduler
                .unretrieved()
                .add(future, future.subjectForLater(), "Await it, or start it in a task group", failure);
    }

    // Diagnosis. All of it is thread-safe.

    /** What each task is doing. It works while the loop is stuck, and then takes a quarter of a second. Thread-safe. */
    public final TaskDump dumpTasks() {
        return new TaskDump(this);
    }

    /** Figures for a metrics library to poll. It is cheap, and never waits for the loop. Thread-safe. */
    public final LoopStatistics statistics() {
        Gauges gauges = scheduler.gauges();
        return new LoopStatistics(
                toString(),
                TaskMode.on(scheduler).toString(),
                tasks.size(),
                scheduler.timerCount(),
                gauges.connections.get(),
                gauges.unsentBytes.get(),
                gauges.lagNanos(scheduler));
    }

    /**
     * In debug mode, each slow step is logged, and futures, tasks and callbacks remember the line that created them,
     * which costs microseconds. {@code -Dio.asyncio.debug=true} turns it on for every loop. Thread-safe.
     */
    public final void setDebug(boolean debug) {
        scheduler.stepTimer().setDebug(debug);
    }

    /** Whether it is in debug mode. Thread-safe. */
    public final boolean isDebug() {
        return scheduler.stepTimer().isDebug();
    }

    /** Sets how long a task or callback may hold the loop before debug mode logs it: 100 ms by default. Thread-safe. */
    public final void setSlowCallbackDuration(Duration duration) {
        scheduler.stepTimer().setThreshold(requireNonNull(duration, "duration"));
    }

    /** See {@link #setSlowCallbackDuration}. Thread-safe. */
    public final Duration slowCallbackDuration() {
        return scheduler.stepTimer().threshold();
    }

    final @Nullable StackTraceElement usersLineIfDebug() {
        return isDebug() ? Frames.usersLine() : null;
    }

    // Network. Cancelling one of these futures, or the task that awaits it, leaves nothing open.

    /**
     * Listens on every address of {@code host}, and gives each client a protocol from {@code factory}, in a copy of the
     * present context. Port 0 picks one. The future fails with a {@code BindException} that names the address, or an
     * {@code UnknownHostException}.
     *
     * @param host always named: {@code "127.0.0.1"} for this machine alone, {@code "0.0.0.0"} or {@code "::"} for all
     */
    public final Future<Server> createServer(ProtocolFactory<? extends Protocol> factory, String host, int port) {
        return createServer(factory, host, port, ServerOptions.DEFAULT);
    }

    /** As {@link #createServer(ProtocolFactory, String, int)}, with options. */
    public final Future<Server> createServer(
            ProtocolFactory<? extends Protocol> factory, String host, int port, ServerOptions options) {
        return createServer(factory, List.of(InetSocketAddress.createUnresolved(host, port)), options);
    }

    /** As {@link #createServer(ProtocolFactory, String, int)}, on several addresses, which may be unresolved. */
    public final Future<Server> createServer(
            ProtocolFactory<? extends Protocol> factory,
            List<? extends SocketAddress> addresses,
            ServerOptions options) {
        return follow("createServer", () -> new Listening(backend, factory, addresses, options, () -> backend).start());
    }

    /**
     * As {@link #createServer(ProtocolFactory, String, int)}, on a channel that is bound already, such as one that the
     * process inherited. The server then owns it. It needs a loop on NIO.
     */
    public final Future<Server> createServer(
            ProtocolFactory<? extends Protocol> factory, ServerSocketChannel listener, ServerOptions options) {
        return follow("createServer", () -> new AdoptingListener(backend, factory, listener, options).start());
    }

    /**
     * Connects to the first address of {@code host} that answers, then makes the protocol and calls its
     * {@code connectionMade}. A task that awaits the future goes on before any data is delivered. The future fails with
     * a {@code ConnectException} that names the address, an {@code UnknownHostException}, or what the factory threw.
     */
    public final <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, String host, int port) {
        return createConnection(factory, host, port, ConnectOptions.DEFAULT);
    }

    /** As {@link #createConnection(ProtocolFactory, String, int)}, with options. */
    public final <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, String host, int port, ConnectOptions options) {
        return createConnection(factory, InetSocketAddress.createUnresolved(host, port), options);
    }

    /** As {@link #createConnection(ProtocolFactory, String, int)}, to an address, which may be unresolved. */
    public final <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketAddress address, ConnectOptions options) {
        return follow("createConnection", () -> new Connecting<>(backend, factory, address, options).start());
    }

    /** As {@link #createConnection(ProtocolFactory, SocketChannel, ConnectOptions)}, with the default options. */
    public final <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketChannel socket) {
        return createConnection(factory, socket, ConnectOptions.DEFAULT);
    }

    /**
     * Gives a protocol to a TCP or Unix socket that is connected already. Unless this call throws, the loop owns the
     * socket from now on, and closes it. For TLS, name the server with {@link Tls#withServerName}.
     *
     * @throws UnsupportedOperationException unless the loop runs on NIO: the JDK hides a socket from other back ends
     */
    public final <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketChannel socket, ConnectOptions options) {
        return follow(
                "createConnection",
                () -> Adopting.connected(backend, factory, socket, options).start());
    }

    /** As {@link #createConnection(ProtocolFactory, SocketChannel)}, for the server's side of a connection. */
    public final <P extends Protocol> Future<Connection<P>> connectAcceptedSocket(
            ProtocolFactory<P> factory, SocketChannel socket) {
        return connectAcceptedSocket(factory, socket, ServerOptions.DEFAULT);
    }

    /** As {@link #connectAcceptedSocket(ProtocolFactory, SocketChannel)}, with options. Those of a listener are refused. */
    public final <P extends Protocol> Future<Connection<P>> connectAcceptedSocket(
            ProtocolFactory<P> factory, SocketChannel socket, ServerOptions options) {
        return follow(
                "connectAcceptedSocket",
                () -> Adopting.accepted(backend, factory, socket, options).start());
    }

    /**
     * As {@link #createServer(ProtocolFactory, String, int)}, on a Unix socket. It replaces the file of a server that
     * has gone, but not a running server's or a file of another kind. Closing removes the file, if it is still its own.
     * Outside Linux, it replaces only a file that this library made.
     */
    public final Future<Server> createUnixServer(ProtocolFactory<? extends Protocol> factory, Path path) {
        return createUnixServer(factory, path, ServerOptions.DEFAULT);
    }

    /** As {@link #createUnixServer(ProtocolFactory, Path)}, with options. */
    public final Future<Server> createUnixServer(
            ProtocolFactory<? extends Protocol> factory, Path path, ServerOptions options) {
        return createServer(factory, List.of(UnixDomainSocketAddress.of(path)), options);
    }

    /** As {@link #createConnection(ProtocolFactory, String, int)}, to a Unix socket. */
    public final <P extends Protocol> Future<Connection<P>> createUnixConnection(
            ProtocolFactory<P> factory, Path path) {
        return createUnixConnection(factory, path, ConnectOptions.DEFAULT);
    }

    /** As {@link #createUnixConnection(ProtocolFactory, Path)}, with options. */
    public final <P extends Protocol> Future<Connection<P>> createUnixConnection(
            ProtocolFactory<P> factory, Path path, ConnectOptions options) {
        return createConnection(factory, UnixDomainSocketAddress.of(path), options);
    }

    /**
     * Turns an open connection to TLS, as the client or the server according to {@code tls}. It changes in place: the
     * future gives the same transport, and its protocol gets no second {@code connectionMade}.
     *
     * <p>Earlier writes leave first, in plaintext. Until the future is done, nothing is delivered and a write throws.
     * Input that has not been consumed, also by a {@code StreamReader}, goes into the handshake, and fails it unless it
     * is TLS. A failure or a cancellation ends the connection, and reaches {@code connectionLost} too.
     *
     * @throws IllegalArgumentException if a client has no name to check: neither {@link Tls#withServerName} nor a host
     *     that this loop connected to
     */
    public final Future<Transport> startTls(Transport transport, Tls tls) {
        return follow("startTls", () -> Handshake.upgrade(scheduler, transport, tls));
    }

    /** As {@link #startTls(Transport, Tls)}, and sends all further callbacks to {@code protocol}. */
    public final Future<Transport> startTls(Transport transport, Protocol protocol, Tls tls) {
        requireNonNull(protocol, "protocol");
        Future<Transport> secured = startTls(transport, tls);
        transport.setProtocol(protocol);
        return secured;
    }

    /** As {@link #sendFile(Transport, FileChannel, long, long)}, for the whole file. */
    public final Future<Long> sendFile(Transport transport, FileChannel file) {
        return sendFile(transport, file, 0, Long.MAX_VALUE);
    }

    /**
     * Sends {@code count} bytes of {@code file} from {@code offset}, or as many as it has, after the earlier writes. Once
     * the kernel has them all, the future gives their number and the file's position is behind them. The file stays open.
     * A plain socket takes them with no copy; under TLS they pass through memory a piece at a time.
     *
     * <p>Until then a write throws, and input is kept for afterwards; only a {@code StreamReader} gets it meanwhile.
     * A cancellation, or a file that fails, resets the connection
     * if a part has gone, so that the peer does not take it for the whole.
     */
    public final Future<Long> sendFile(Transport transport, FileChannel file, long offset, long count) {
        return follow("sendFile", () -> FileSending.start(scheduler, transport, file, offset, count));
    }

    /** Opens a UDP endpoint, then makes the protocol and calls its {@code connectionMade}. */
    public final <P extends DatagramProtocol> Future<DatagramEndpoint<P>> createDatagramEndpoint(
            ProtocolFactory<P> factory, DatagramOptions options) {
        return follow("createDatagramEndpoint", () -> new Binding<>(backend, factory, options).start());
    }

    /** Looks up the addresses of {@code host}, off the loop and apart from the default executor. */
    public final Future<List<InetSocketAddress>> getAddrInfo(String host, int port) {
        return follow("getAddrInfo", () -> backend.resolve(InetSocketAddress.createUnresolved(host, port)));
    }

    private <T extends @Nullable Object> Future<T> follow(String method, Supplier<Operation<T>> start) {
        checkUsable("EventLoop." + method);
        return follow(start.get());
    }

    private <T extends @Nullable Object> Future<T> follow(Operation<T> operation) {
        return new OperationFuture<>(this, operation);
    }

    // Raw sockets

    /**
     * Calls {@code callback} again and again while {@code channel} can be read or can accept, in a copy of the present
     * context. It replaces the channel's last reader, and ends with {@link #removeReader} or the channel's close.
     *
     * <p>Here and in the {@code sock…} methods, the channel stays the caller's to close, also when the loop closes.
     * Closing it fails the future that waits on it.
     *
     * @throws IllegalArgumentException if the channel is in blocking mode
     * @throws IllegalStateException if a transport owns it, or a {@code sock…} call waits on it in the same direction
     */
    public final void addReader(SelectableChannel channel, Action callback) {
        rawSockets.watches().addCallback("addReader", channel, Readiness.READ, repeatable(callback));
    }

    /** As {@link #addReader}, while {@code channel} can be written or can finish connecting. Readers come first. */
    public final void addWriter(SelectableChannel channel, Action callback) {
        rawSockets.watches().addCallback("addWriter", channel, Readiness.WRITE, repeatable(callback));
    }

    private Runnable repeatable(Action callback) {
        return new Callbacks.Soon(this, callback, scheduler.copyVariables())::run;
    }

    /** Undoes {@link #addReader}, and returns whether there was one. */
    public final boolean removeReader(SelectableChannel channel) {
        return rawSockets.watches().removeCallback("removeReader", channel, Readiness.READ);
    }

    /** Undoes {@link #addWriter}, and returns whether there was one. */
    public final boolean removeWriter(SelectableChannel channel) {
        return rawSockets.watches().removeCallback("removeWriter", channel, Readiness.WRITE);
    }

    /** Accepts a client, as a non-blocking channel. A cancellation leaves the client in the backlog. */
    public final Future<SocketChannel> sockAccept(ServerSocketChannel listener) {
        return follow(rawSockets.accept(listener));
    }

    /** Connects to {@code address}, looking it up if it is unresolved. After a cancellation, close the channel. */
    public final Future<@Nullable Void> sockConnect(SocketChannel channel, SocketAddress address) {
        return follow(rawSockets.connect(channel, address));
    }

    /** Receives up to {@code most} bytes, or null at the end of the stream. A cancellation loses nothing. */
    public final <C extends SelectableChannel & ReadableByteChannel> Future<byte @Nullable []> sockRecv(
            C channel, int most) {
        return follow(rawSockets.receive(channel, most));
    }

    /** As {@link #sockRecv}, at the position of {@code buffer}. Gives the count, or -1 at the end of the stream. */
    public final <C extends SelectableChannel & ReadableByteChannel> Future<Integer> sockRecvInto(
            C channel, ByteBuffer buffer) {
        return follow(rawSockets.receiveInto(channel, buffer));
    }

    /** Receives one datagram, and drops what it has beyond {@code most} bytes. A cancellation loses nothing. */
    public final Future<ReceivedDatagram> sockRecvFrom(DatagramChannel channel, int most) {
        return follow(rawSockets.receiveFrom(channel, most));
    }

    /** As {@link #sockRecvFrom}, at the position of {@code buffer}, which moves past it. Gives the sender. */
    public final Future<SocketAddress> sockRecvFromInto(DatagramChannel channel, ByteBuffer buffer) {
        return follow(rawSockets.receiveFromInto(channel, buffer));
    }

    /** Sends all of {@code data}, which the caller may reuse at once. After a cancellation, some of it has gone. */
    public final <C extends SelectableChannel & WritableByteChannel> Future<@Nullable Void> sockSendAll(
            C channel, byte[] data) {
        return follow(rawSockets.sendAll(channel, data));
    }

    /** Sends {@code data} as one datagram, looking {@code address} up if it is unresolved. Gives the count. */
    public final Future<Integer> sockSendTo(DatagramChannel channel, byte[] data, SocketAddress address) {
        return follow(rawSockets.sendTo(channel, data, address));
    }

    /** As {@link #sockSendFile(SocketChannel, FileChannel, long, long)}, for the whole file. */
    public final Future<Long> sockSendFile(SocketChannel channel, FileChannel file) {
        return sockSendFile(channel, file, 0, Long.MAX_VALUE);
    }

    /**
     * Sends {@code count} bytes of {@code file} from {@code offset}, or as many as it has, and gives their number. The
     * file's position ends after the last byte sent, also after a failure or a cancellation.
     */
    public final Future<Long> sockSendFile(SocketChannel channel, FileChannel file, long offset, long count) {
        return follow(rawSockets.sendFile(channel, file, offset, count));
    }

    // Signals

    /**
     * Runs {@code callback} on this loop, in a copy of the present context, each time the process gets {@code signal}.
     * It replaces this loop's last handler, and what the JVM would do: with a handler for SIGINT or SIGTERM, that
     * signal neither cancels the run nor ends the JVM. Closing the loop removes it.
     *
     * @param signal a name, such as {@code "SIGHUP"} or {@code "HUP"}
     * @throws IllegalArgumentException if there is no such signal, or the system or the JVM keeps it for itself
     */
    public final void addSignalHandler(String signal, Action callback) {
        signalHandlers.add(signal, callback);
    }

    /** Undoes {@link #addSignalHandler}, and returns whether there was one. */
    public final boolean removeSignalHandler(String signal) {
        return signalHandlers.remove(signal);
    }

    @Override
    public String toString() {
        return getClass().getSimpleName() + "-" + serial;
    }
}
