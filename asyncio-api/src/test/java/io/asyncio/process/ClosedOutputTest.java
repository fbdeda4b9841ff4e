package io.asyncio.process;

import static io.asyncio.Asyncio.await;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.sync.AsyncEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A child whose output nobody reads any more finds that out as it would with any pipe. */
@Needs(POSIX)
final class ClosedOutputTest extends OnAnyLoop {
    private static final class Child implements SubprocessProtocol {
        final AsyncEvent stderrLost = new AsyncEvent();

        @Override
        public void pipeConnectionLost(int fd, Throwable cause) {
            if (fd == 2) {
                stderrLost.set();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {">&2", "> /dev/stderr"})
    @Tag("P8")
    void itsNextWriteFails(String redirection) throws Exception {
        run(() -> {
            for (int i = 0; i < 10; i++) {
                var child = await(Subprocesses.subprocessShell(
                        Child::new, "trap '' PIPE; read go; echo late " + redirection + " || exit 9"));
                child.transport().pipeTransport(2).close();
                child.protocol().stderrLost.await();
                child.transport().pipeTransport(0).write(bytes("\n"));
                until(() -> child.transport().returnCode() != null);
                assertEquals(9, child.transport().returnCode());
            }
        });
    }
}
