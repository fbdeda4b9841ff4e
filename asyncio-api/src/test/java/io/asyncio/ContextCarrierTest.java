package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.ChildJvm;
import io.asyncio.testing.VirtualLoop;
import io.micrometer.context.ContextRegistry;
import io.opentelemetry.context.ContextKey;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.MDC;

final class ContextCarrierTest {
    private static final ContextKey<String> SPAN = ContextKey.named("span");
    private static final io.grpc.Context.Key<String> CALL = io.grpc.Context.key("call");
    private static final ThreadLocal<String> OBSERVED = new ThreadLocal<>();
    private static final List<String> NOTHING = Collections.nCopies(4, null);

    static {
        ContextRegistry.getInstance().registerThreadLocalAccessor("observed", OBSERVED);
    }

    public static final class Tenants implements ContextCarrier {
        private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

        public static void main(String[] arguments) throws Exception {
            VirtualLoop.run(() -> {
                for (String tenant : List.of("acme", "broken")) {
                    TENANT.set(tenant);
                    System.out.println(tenant + " gives " + await(createTask(TENANT::get)));
                }
            });
        }

        @Override
        public Snapshot capture() {
            String captured = TENANT.get();
            return () -> {
                if ("broken".equals(captured)) {
                    throw new IllegalStateException("no such tenant");
                }
                String previous = TENANT.get();
                TENANT.set(captured);
                return () -> TENANT.set(previous);
            };
        }
    }

    private static List<String> seen() {
        return Arrays.asList(
                MDC.get("request"), io.opentelemetry.context.Context.current().get(SPAN), CALL.get(), OBSERVED.get());
    }

    private static void as(String request, Action work) throws Exception {
        OBSERVED.set(request);
        try (var field = MDC.putCloseable("request", request);
                var span = io.opentelemetry.context.Context.current()
                        .with(SPAN, request)
                        .makeCurrent()) {
            io.grpc.Context.current().withValue(CALL, request).call(() -> {
                work.run();
                return null;
            });
        } finally {
            OBSERVED.remove();
        }
    }

    @Test
    void workSeesWhatWasCurrentWhereItWasScheduled() throws Exception {
        VirtualLoop.run(() -> {
            EventLoop loop = getRunningLoop();
            List<List<String>> wrong = new ArrayList<>();
            int[] checks = {0};
            for (String request : List.of("A", "B")) {
                Action check = () -> {
                    checks[0]++;
                    if (!seen().equals(Collections.nCopies(4, request))) {
                        wrong.add(seen());
                    }
                };
                as(request, () -> {
                    loop.callSoon(check);
                    loop.callLater(ofSeconds(1), check);
                    createTask(() -> {
                                sleep(ofSeconds(1));
                                check.run();
                                await(createTask(check));
                            })
                            .addDoneCallback(done -> check.run());
                    toThread(check);
                    toThread(() -> Asyncio.runCoroutineThreadsafe(check, loop).get());
                });
            }
            sleep(ofSeconds(2));
            assertEquals(List.of(), wrong);
            assertEquals(14, checks[0]);
        });
    }

    @Test
    void eachRunOfARunnerSeesItsOwnCaller() throws Exception {
        try (Runner runner = new Runner(VirtualLoop::new)) {
            as("A", () -> assertEquals("A", runner.run(() -> MDC.get("request"))));
            assertEquals(NOTHING, runner.run(ContextCarrierTest::seen));
        }
    }

    @Test
    void nothingStaysOnAWorkerOrOnTheLoop() throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        // Or its thread would inherit the MDC of whoever starts it.
        worker.submit(() -> {}).get();
        VirtualLoop.run(() -> {
            EventLoop loop = getRunningLoop();
            loop.setDefaultExecutor(worker);
            as("A", () -> {
                toThread(() -> MDC.put("request", "changed"));
                loop.callSoon(() -> MDC.put("request", "changed"));
            });
            assertEquals(NOTHING, await(loop.runInExecutor(worker, ContextCarrierTest::seen)));
            Future<List<String>> onLoop = loop.createFuture();
            loop.callSoon(() -> onLoop.setResult(seen()), new Context());
            assertEquals(NOTHING, await(onLoop));
        });
    }

    @Test
    void aUsersCarrierIsFoundAndIfItFailsTheWorkGoesOn(@TempDir Path classes) throws Exception {
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve(ContextCarrier.class.getName()), Tenants.class.getName());
        String path = System.getProperty("java.class.path") + File.pathSeparator + classes;
        try (ChildJvm child = ChildJvm.start(List.of("-cp", path), Tenants.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            for (String expected : List.of("acme gives acme", "broken gives null", "no such tenant")) {
                assertTrue(child.output().contains(expected), child.output());
            }
        }
    }
}
