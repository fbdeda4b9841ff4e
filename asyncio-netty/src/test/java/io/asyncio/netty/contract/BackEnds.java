package io.asyncio.netty.contract;

import io.asyncio.internal.baton.TaskMode;
import io.asyncio.netty.IoBackend;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.support.ParameterDeclarations;

/**
 * The back ends for a suite: all with {@code -Dmatrix=whole}, and otherwise one. The suites take them in turn, and each
 * task mode starts one further on, so that over the three modes every suite and every mode meets every back end.
 */
final class BackEnds implements ArgumentsProvider {
    private static final List<Class<?>> SUITES = List.of(
            OwnedLoopContractTest.class,
            AttachedLoopContractTest.class,
            ProtocolHandlerContractTest.class,
            TlsContractTest.class,
            UnixContractTest.class);

    @Override
    public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
        if ("whole".equals(System.getProperty("matrix"))) {
            return Stream.of(IoBackend.values()).map(Arguments::of);
        }
        List<IoBackend> here =
                Stream.of(IoBackend.values()).filter(IoBackend::isAvailable).toList();
        int turn = SUITES.indexOf(context.getRequiredTestClass())
                + List.of(TaskMode.values()).indexOf(TaskMode.CURRENT);
        return Stream.of(Arguments.of(here.get(Math.floorMod(turn, here.size()))));
    }
}
