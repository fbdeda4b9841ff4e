package io.asyncio.support;

import io.asyncio.testing.VirtualLoop;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A {@link VirtualLoop} that runs on another thread until this is closed. */
public final class BackgroundLoop implements AutoCloseable {
    public final VirtualLoop loop = new VirtualLoop();

    private final FutureTask<Boolean> run = new FutureTask<>(() -> {
        try (VirtualLoop own = this.loop) {
            own.runForever();
        }
        return true;
    });

    public BackgroundLoop() {
        new Thread(run).start();
    }

    @Override
    public void close() throws ExecutionException, InterruptedException {
        loop.callSoonThreadsafe(loop::stop);
        run.get();
    }
}
