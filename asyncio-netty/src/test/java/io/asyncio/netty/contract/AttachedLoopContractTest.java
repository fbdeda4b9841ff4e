package io.asyncio.netty.contract;

import io.asyncio.contract.DatagramContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.SocketContract;
import io.asyncio.netty.IoBackend;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ArgumentsSource;

@ParameterizedClass
@ArgumentsSource(BackEnds.class)
record AttachedLoopContractTest(IoBackend backend) implements SocketContract, DatagramContract {
    @Override
    public Fixture fixture() {
        return new AttachedFixture(backend);
    }
}
