package io.asyncio.testing;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.contract.Fixture;

/** The in-memory network, with buffers so small that little data fills them. */
class MemoryFixture implements Fixture {
    private final NetworkOptions options;

    MemoryFixture(NetworkOptions options) {
        this.options = options.withBufferSize(4096);
    }

    @Override
    public void run(Action main) throws Exception {
        try (Runner runner = new Runner(() -> new VirtualLoop(options))) {
            runner.run(main);
        }
    }

    @Override
    public int floodSize() {
        return 80 * 1024;
    }
}
