package example;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTimeout;

import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.reactor.ReactorBridge;
import io.netty.channel.EventLoop;
import io.opentelemetry.api.trace.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** A shop that is its own back end. spring.py is its customer. */
@RestController
@SpringBootApplication
public class Shop {
    private static final Logger log = LoggerFactory.getLogger(Shop.class);

    private final WebClient web;
    private final ReactorResourceFactory resources;

    Shop(WebClient.Builder clients, ReactorResourceFactory resources, Environment settings) {
        this.web = clients.baseUrl("http://127.0.0.1:" + settings.getProperty("server.port")).build();
        this.resources = resources;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @GetMapping("/product")
    Mono<String> product(int delay) {
        return ReactorBridge.mono(() -> {
            try {
                return withTimeout(Duration.ofSeconds(2), () -> String.join(
                        " and ", await(gather(() -> ask("price", 0), () -> ask("stock", delay)))));
            } catch (TimeoutException late) {
                return "too late";
            }
        });
    }

    private String ask(String what, int delay) throws Exception {
        return ReactorBridge.await(
                web.get().uri("/part?name={n}&delay={d}", what, delay).retrieve().bodyToMono(String.class));
    }

    @GetMapping("/part")
    Mono<String> part(String name, int delay) {
        return ReactorBridge.mono(() -> {
            try {
                log.info("began {} {}", name, delay);
                sleep(Duration.ofMillis(delay));
                return name;
            } finally {
                log.info("ended {} {}", name, delay);
            }
        });
    }

    @GetMapping("/context")
    Mono<Map<String, String>> context(String user) {
        return ReactorBridge.mono(() -> {
            MDC.put("user", user);
            Map<String, String> seen = new LinkedHashMap<>();
            getRunningLoop().callSoon(() -> seen.put("callback", current()));
            getRunningLoop().callLater(Duration.ofMillis(1), () -> seen.put("timer", current()));
            sleep(Duration.ofMillis(20));
            seen.put("child", await(createTask(() -> current())));
            seen.put("toThread", toThread(() -> current()));
            seen.put("onLoop", NettyLoop.onLoop(() -> current()));
            seen.put("sent", ReactorBridge.await(web.get().uri("/traceparent").retrieve().bodyToMono(String.class)));
            seen.put("task", current());
            return seen;
        });
    }

    private static String current() {
        return MDC.get("user") + " " + Span.current().getSpanContext().getTraceId() + " " + MDC.get("traceId");
    }

    @GetMapping("/traceparent")
    String traceparent(@RequestHeader String traceparent) {
        return traceparent;
    }

    @EventListener(ContextClosedEvent.class)
    void endTasks() {
        List<CompletableFuture<Void>> loops = new ArrayList<>();
        for (var each : resources.getLoopResources().onServer(true)) {
            loops.add(NettyLoop.attach((EventLoop) each).cancelAll(Duration.ofSeconds(1)));
        }
        loops.forEach(CompletableFuture::join);
    }
}
