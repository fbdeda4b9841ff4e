package example;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Awaitable;
import io.asyncio.netty.NettyLoop;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class GrpcTest {
    private static final MethodDescriptor<String, String> ASK = MethodDescriptor.newBuilder(new Text(), new Text())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Shop/Ask")
            .build();

    private static final class Text implements MethodDescriptor.Marshaller<String> {
        @Override
        public InputStream stream(String value) {
            return new ByteArrayInputStream(value.getBytes());
        }

        @Override
        public String parse(InputStream bytes) {
            return new Scanner(bytes).nextLine();
        }
    }

    static <T> void answer(StreamObserver<T> reply, Awaitable<T> body) {
        var task = NettyLoop.current().createTask(() -> {
            try {
                reply.onNext(body.await());
                reply.onCompleted();
            } catch (Exception failure) {
                reply.onError(Status.fromThrowable(failure).asException());
            }
        });
        ((ServerCallStreamObserver<T>) reply).setOnCancelHandler(task::cancel);
    }

    @Test
    void aCallsDeadlineReachesChildTasksAndItsCancellationEndsThem() throws Exception {
        var began = new CompletableFuture<Boolean>();
        var ended = new CompletableFuture<Boolean>();
        ServerCalls.UnaryMethod<String, String> method = (question, reply) -> answer(reply, () -> {
            if (question.equals("deadline?")) {
                return await(createTask(() -> Context.current().getDeadline() != null ? "yes" : "no"));
            }
            try {
                began.complete(true);
                sleep(Duration.ofHours(1));
                return "late";
            } finally {
                ended.complete(true);
            }
        });
        var server = NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
                .directExecutor()
                .addService(ServerServiceDefinition.builder("Shop")
                        .addMethod(ASK, ServerCalls.asyncUnaryCall(method))
                        .build())
                .build()
                .start();
        var channel = NettyChannelBuilder.forAddress(server.getListenSockets().get(0))
                .usePlaintext()
                .build();
        try {
            var options = CallOptions.DEFAULT.withDeadlineAfter(60, SECONDS);
            assertEquals("yes", ClientCalls.blockingUnaryCall(channel, ASK, options, "deadline?"));
            var slow = ClientCalls.futureUnaryCall(channel.newCall(ASK, options), "slow");
            began.get(20, SECONDS);
            slow.cancel(true);
            assertTrue(ended.get(20, SECONDS));
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
