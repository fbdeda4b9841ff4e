package io.asyncio.testing;

import io.asyncio.contract.EndOfRunContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.SocketContract;

class ByteAtATimeContractTest implements SocketContract, EndOfRunContract {
    @Override
    public Fixture fixture() {
        return new MemoryFixture(NetworkOptions.DEFAULT.withFragments(1));
    }
}
