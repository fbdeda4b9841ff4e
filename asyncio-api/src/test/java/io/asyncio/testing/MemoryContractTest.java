package io.asyncio.testing;

import io.asyncio.contract.DatagramContract;
import io.asyncio.contract.EndOfRunContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.SocketContract;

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
