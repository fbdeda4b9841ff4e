package io.asyncio.support;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.internal.scheduler.Loops;
import io.asyncio.internal.scheduler.TaskThread;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Fails every test that leaves a loop, a thread, a socket or an unexpected warning behind. It registers itself. */
public final class NothingLeft implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
    private static final List<Logger> LOGGERS = List.of(Logger.getLogger("io.asyncio"), Logger.getLogger("io.netty"));

    private Logs logs;
    private Set<Object> before;

    static {
        // The JDK keeps a socket of its own from the first time that it closes one.
        try {
            SocketChannel.open().close();
            new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).close();
        } catch (IOException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        logs = new Logs();
        for (Logger logger : LOGGERS) {
            logger.setUseParentHandlers(false);
            logger.addHandler(logs);
        }
        before = held();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            if (context.getExecutionException().isEmpty()) {
                await().atMost(Duration.ofSeconds(15))
                        .pollInSameThread()
                        .pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(2))
                        .untilAsserted(() -> assertEquals(Set.of(), left(), "left behind"));
            }
            logs.assertAllTaken();
        } finally {
            LOGGERS.forEach(logger -> logger.removeHandler(logs));
        }
    }

    private Set<Object> left() {
        Set<Object> left = held();
        left.removeAll(before);
        return left;
    }

    private static Set<Object> held() {
        Set<Object> held = new HashSet<>();
        held.addAll(Loops.open());
        // Netty's global executor ends by itself a second after its last job, and the JDK keeps its own helpers.
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("asyncio-")
                        || thread.getName().contains("EventLoopGroup")
                        || thread.getUncaughtExceptionHandler() instanceof TaskThread)
                .forEach(held::add);
        for (File descriptor : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
            try {
                String target = Files.readSymbolicLink(descriptor.toPath()).toString();
                if (target.startsWith("socket:") || target.startsWith("pipe:")) {
                    held.add(target);
                }
            } catch (IOException closedMeanwhile) {
                // Then it is not held.
            }
        }
        return held;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Logs.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return logs;
    }
}
