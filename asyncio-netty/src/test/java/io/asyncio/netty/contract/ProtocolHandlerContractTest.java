package io.asyncio.netty.contract;

import io.asyncio.contract.Fixture;
import io.asyncio.contract.TransportContract;
import io.asyncio.netty.IoBackend;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ArgumentsSource;

@ParameterizedClass
@ArgumentsSource(BackEnds.class)
record ProtocolHandlerContractTest(IoBackend backend) implements TransportContract {
    @Override
    public Fixture fixture() {
        return new HostedFixture(backend);
    }
}
