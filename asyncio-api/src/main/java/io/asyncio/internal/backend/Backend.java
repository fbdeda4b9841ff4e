package io.asyncio.internal.backend;

import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Tls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one kind of loop differs in.
 *
 * @param scheduler made with the back end's driver and clock
 * @param network its sockets
 */
public record Backend(Scheduler scheduler, Network network) {
    /** All the addresses that {@code address} stands for; none for null. */
    public Operation<List<InetSocketAddress>> resolve(@Nullable InetSocketAddress address) {
        if (address == null || !address.isUnresolved()) {
            return Operation.of(() -> address == null ? List.of() : List.of(address));
        }
        if (address.getHostString().isBlank()) {
            throw new IllegalArgumentException("The host is empty; name one, such as \"127.0.0.1\" for this machine"
                    + " alone or, for a server, \"0.0.0.0\" for every interface");
        }
        Operation<List<InetSocketAddress>> resolved = new Operation<>();
        Operation<List<InetAddress>> lookUp = network.resolve(address.getHostString());
        lookUp.whenDone((found, failure) -> {
            if (failure != null) {
                resolved.completeExceptionally(failure);
            } else {
                resolved.complete(found.stream()
                        .distinct()
                        .map(ip -> new InetSocketAddress(ip, address.getPort()))
                        .toList());
            }
        });
        resolved.whenDone((found, failure) -> lookUp.cancel(false));
        return resolved;
    }

    public void checkSpeaks(@Nullable Tls tls) {
        if (tls != null && !network.speaksTls()) {
            throw Wire.noTls(scheduler);
        }
    }
}
