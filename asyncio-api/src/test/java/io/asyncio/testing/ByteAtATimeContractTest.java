package io.asyncio.testing;

import io.asyncio.contract.*;

class ByteAtATimeContractTest implements SocketContract, EndOfRunContract {
    @Override
    public Fixture fixture() {
        return new MemoryFixture(NetworkOptions.DEFAULT.withFragments(1));
    }
}
