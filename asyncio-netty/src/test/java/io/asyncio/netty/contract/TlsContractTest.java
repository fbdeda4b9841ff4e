package io.asyncio.netty.contract;

import io.asyncio.contract.EndOfRunContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.SocketContract;
import io.asyncio.netty.IoBackend;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ArgumentsSource;

@ParameterizedClass
@ArgumentsSource(BackEnds.class)
record TlsContractTest(IoBackend backend) implements SocketContract, EndOfRunContract {
    @Override
    public Fixture fixture() {
        return new TlsFixture(backend);
    }
}
