package io.asyncio.testing;

import io.asyncio.contract.*;

class MemoryContractTest implements SocketContract, DatagramContract, EndOfRunContract {
    @Override
    public Fixture fixture() {
        return new MemoryFixture(NetworkOptions.DEFAULT) {
            @Override
            public int scripts() {
                return 200;
            }
        };
    }
}
