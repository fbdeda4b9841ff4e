package io.asyncio.netty.contract;

import static io.asyncio.support.Facility.POSIX;

import io.asyncio.contract.EndOfRunContract;
import io.asyncio.contract.Fixture;
import io.asyncio.contract.SocketContract;
import io.asyncio.netty.IoBackend;
import io.asyncio.support.Needs;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ArgumentsSource;

@ParameterizedClass
@ArgumentsSource(BackEnds.class)
@Needs(POSIX)
record UnixContractTest(IoBackend backend) implements SocketContract, EndOfRunContract {
    private static final AtomicLong NAMES = new AtomicLong();

    @TempDir
    static Path directory;

    @Override
    public Fixture fixture() {
        return new NettyFixture(backend) {
            @Override
            public SocketAddress freshAddress() {
                return UnixDomainSocketAddress.of(directory.resolve(NAMES.incrementAndGet() + ".sock"));
            }

            @Override
            public boolean resets() {
                return false;
            }
        };
    }
}
