package io.asyncio.testing;

import io.asyncio.contract.Fixture;
import io.asyncio.contract.RandomTrafficContract;
import java.time.Duration;

class RoughNetworkContractTest implements RandomTrafficContract {
    @Override
    public Fixture fixture() {
        return new MemoryFixture(
                NetworkOptions.DEFAULT.withFragments(700).withLatency(Duration.ZERO, Duration.ofMillis(3))) {
            @Override
            public int scripts() {
                return 100;
            }
        };
    }
}
