package io.asyncio.netty.contract;

import io.asyncio.contract.DatagramContract;
import io.asyncio.contract.EndOfRunContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.SocketContract;
import io.asyncio.netty.IoBackend;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ArgumentsSource;

@ParameterizedClass
@ArgumentsSource(BackEnds.class)
record OwnedLoopContractTest(IoBackend backend) implements SocketContract, DatagramContract, EndOfRunContract {
    @Override
    public Fixture fixture() {
        return new NettyFixture(backend);
    }
}
