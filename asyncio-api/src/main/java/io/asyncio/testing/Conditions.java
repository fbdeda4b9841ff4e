package io.asyncio.testing;

import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Clock;
import java.util.SplittableRandom;

/** Makes the random choices that {@link NetworkOptions} asks for. */
final class Conditions {
    private final NetworkOptions options;
    private final SplittableRandom random;
    private final Clock clock;

    Conditions(NetworkOptions options, Clock clock) {
        this.options = options;
        this.random = new SplittableRandom(options.seed);
        this.clock = clock;
    }

    int bufferSize() {
        return options.bufferSize;
    }

    /** When something that is sent now arrives. */
    long arrivalTime() {
        long earliest = Clock.plus(clock.now(), options.leastLatency);
        long latest = Clock.plus(clock.now(), options.mostLatency);
        return earliest == latest ? earliest : random.nextLong(earliest, latest);
    }

    /** The most that the next read of a stream gets. */
    int readSize() {
        int largest = Math.min(options.largestFragment, Wire.MAX_CHUNK);
        return largest == 0 ? Wire.MAX_CHUNK : 1 + random.nextInt(largest);
    }

    boolean resetsSend() {
        return random.nextDouble() < options.resetChance;
    }

    boolean losesDatagram() {
        return random.nextDouble() < options.datagramLoss;
    }
}
