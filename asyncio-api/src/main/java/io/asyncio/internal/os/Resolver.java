package io.asyncio.internal.os;

import static io.asyncio.internal.log.Failures.caused;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.tls.HostNames;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.ExecutorService;

/** Looks up names with the JDK, on threads of its own, so that busy {@code toThread} work cannot hold up a connect. */
public final class Resolver {
    private static final int THREADS = 16;

    private final Scheduler scheduler;
    private final ExecutorService pool = Pools.upTo(THREADS, "asyncio-resolver");

    private Resolver(Scheduler scheduler) {
        this.scheduler = scheduler;
        scheduler.resources().atClose(pool::shutdownNow);
    }

    public static Resolver of(Scheduler scheduler) {
        return scheduler.local(Resolver.class, Resolver::new);
    }

    /** Gives one address or more, or fails with {@link UnknownHostException}. */
    public Operation<List<InetAddress>> resolve(String host) {
        Operation<List<InetAddress>> resolved = new Operation<>();
        pool.execute(() -> {
            var outcome = Operation.of(() -> resolved.isDone() ? List.<InetAddress>of() : lookUp(host));
            scheduler.submit(Job.of(() -> {
                scheduler.countExecutorJobs(-1);
                outcome.whenDone((addresses, failure) -> {
                    if (failure == null) {
                        resolved.complete(addresses);
                    } else {
                        resolved.completeExceptionally(failure);
                    }
                });
            }));
        });
        scheduler.countExecutorJobs(1);
        return resolved;
    }

    /** Blocks, unless {@code host} is a literal address. */
    public static List<InetAddress> lookUp(String host) throws UnknownHostException {
        try {
            return List.of(InetAddress.getAllByName(HostNames.toAscii(host)));
        } catch (UnknownHostException cause) {
            String reason = String.valueOf(cause.getMessage()).replace(host + ": ", "");
            throw caused(
                    new UnknownHostException(
                            "Cannot resolve the host '" + host + "'" + (reason.equals(host) ? "" : ": " + reason)),
                    cause);
        }
    }
}
