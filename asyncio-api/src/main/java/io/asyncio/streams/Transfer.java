package io.asyncio.streams;

import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.transport.StreamTransport;
import java.io.IOException;

/** One {@link StreamReader#transferTo}. While the writer has room, input goes straight to it, and the task sleeps on. */
final class Transfer implements ByteInput.Relay {
    private final ByteInput input;
    private final StreamWriter writer;
    private long total;
    private boolean needsDrain;

    Transfer(ByteInput input, StreamWriter writer) {
        this.input = input;
        this.writer = writer;
    }

    long run() throws IOException {
        while (true) {
            if (needsDrain) {
                needsDrain = false;
                writer.drain();
            } else if (input.buffer.size() > 0) {
                writer.checkWritable();
                total += input.buffer.size();
                writer.write(input.take(input.buffer.size()));
                needsDrain = true;
            } else if (!input.awaitMore("transferTo", this)) {
                return total;
            }
        }
    }

    @Override
    public boolean take(Chunk chunk) {
        if (!(writer.transport() instanceof StreamTransport target && target.hasRoom())) {
            return false;
        }
        total += chunk.remaining();
        target.write(chunk.take(chunk.remaining()));
        if (!target.hasRoom()) {
            // Only a drain hears of the writer's loss.
            needsDrain = true;
            input.announce();
        }
        return true;
    }
}
