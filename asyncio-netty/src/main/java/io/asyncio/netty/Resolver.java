package io.asyncio.netty;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Pools;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Looks up names with the JDK, on threads of its own, so that busy {@code toThread} work cannot hold up a connect. */
final class Resolver {
    private static final int THREADS = 16;

    private @Nullable ExecutorService pool;

    Future<List<InetAddress>> resolve(EventLoop loop, String host) {
        if (NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)) {
            Future<List<InetAddress>> parsed = loop.createFuture();
            try {
                parsed.setResult(lookUp(host));
            } catch (UnknownHostException badScope) {
                parsed.setException(badScope);
            }
            return parsed;
        }
        if (pool == null) {
            pool = Pools.upTo(THREADS, "asyncio-resolver");
        }
        return loop.runInExecutor(pool, () -> lookUp(host));
    }

    private static List<InetAddress> lookUp(String host) throws UnknownHostException {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException cause) {
            String reason = String.valueOf(cause.getMessage()).replace(host + ": ", "");
            UnknownHostException failure = new UnknownHostException(
                    "Cannot resolve the host '" + host + "'" + (reason.equals(host) ? "" : ": " + reason));
            failure.initCause(cause);
            throw failure;
        }
    }

    void close() {
        if (pool != null) {
            pool.shutdownNow();
        }
    }
}
