package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Future;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** On io_uring a close waits for the sends that are under way, and the loop's end must wait for the close. */
final class CloseMidSendTest {
    /** Only some of them meet the race. */
    private static final int RUNS = 100;

    private static final class End implements Protocol {
        private final Future<Transport> made = getRunningLoop().createFuture();
        private final Future<Boolean> ended = getRunningLoop().createFuture();

        @Override
        public void connectionMade(Transport transport) {
            made.setResult(transport);
        }

        @Override
        public void dataReceived(byte[] data) {}

        @Override
        public boolean eofReceived() {
            ended.setResult(true);
            return true;
        }
    }

    @Test
    void aLoopThatClosesRightAfterAnAbortLeavesNoSocketOpen() throws Exception {
        assumeTrue(IoBackend.IO_URING.isAvailable());
        for (int run = 0; run < RUNS; run++) {
            Channel sender;
            try (var loop = NettyLoop.create(IoBackend.IO_URING)) {
                sender = loop.runUntilComplete(loop.createTask(CloseMidSendTest::abortMidSend));
            }
            assertFalse(sender.isOpen(), "run " + run);
        }
    }

    private static Channel abortMidSend() throws Exception {
        End nearEnd = new End();
        End farEnd = new End();
        try (Server server =
                getRunningLoop().createServer(() -> farEnd, "127.0.0.1", 0).await()) {
            Transport near = getRunningLoop()
                    .createConnection(() -> nearEnd, "127.0.0.1", server.port())
                    .await()
                    .transport();
            Transport far = farEnd.made.await();
            Channel channel = near.unwrap(Channel.class);
            channel.config().setOption(ChannelOption.SO_SNDBUF, 8192);
            far.pauseReading();
            near.write(new byte[4 << 20]);
            far.writeEof();
            nearEnd.ended.await();
            far.resumeReading();
            sleep(Duration.ZERO);
            sleep(Duration.ZERO);
            near.abort();
            far.abort();
            return channel;
        }
    }
}
