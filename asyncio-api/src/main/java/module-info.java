/** All of asyncio that needs no socket: the loop, futures, tasks, locks, queues, protocols, streams, the test kit. */
// The adapter's module is compiled after this one, and some optional libraries are automatic modules.
@SuppressWarnings({"module", "requires-automatic"})
module io.asyncio {
    requires static transitive org.jspecify;
    requires static com.google.errorprone.annotations;
    requires static io.grpc;
    requires static io.opentelemetry.context;
    requires static jdk.jfr;
    requires static context.propagation;
    requires static org.slf4j;
    requires static org.junit.jupiter.api;
    requires java.management;
    requires jdk.unsupported; // For sun.misc.Signal.

    exports io.asyncio;
    exports io.asyncio.net;
    exports io.asyncio.process;
    exports io.asyncio.streams;
    exports io.asyncio.sync;
    exports io.asyncio.testing;
    exports io.asyncio.internal.ambient to
            io.asyncio.netty;
    exports io.asyncio.internal.backend to
            io.asyncio.netty;
    exports io.asyncio.internal.baton to
            io.asyncio.netty;
    exports io.asyncio.internal.connect to
            io.asyncio.netty;
    exports io.asyncio.internal.diagnosis to
            io.asyncio.netty;
    exports io.asyncio.internal.flow to
            io.asyncio.netty;
    exports io.asyncio.internal.log to
            io.asyncio.netty;
    exports io.asyncio.internal.os to
            io.asyncio.netty;
    exports io.asyncio.internal.polling to
            io.asyncio.netty;
    exports io.asyncio.internal.provider to
            io.asyncio.netty;
    exports io.asyncio.internal.scheduler to
            io.asyncio.netty;
    exports io.asyncio.internal.tls to
            io.asyncio.netty;
    exports io.asyncio.internal.transport to
            io.asyncio.netty;

    opens io.asyncio.testing to
            org.junit.platform.commons;

    uses io.asyncio.ContextCarrier;
    uses io.asyncio.internal.provider.LoopProvider;
    uses io.asyncio.internal.tls.PemParser;
}
