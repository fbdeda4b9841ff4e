package io.asyncio;

import io.asyncio.support.BackgroundLoop;
import java.util.concurrent.Flow;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;

/** The Reactive Streams TCK, for {@link AsyncSequence#toPublisher}. */
public final class FlowPublisherTckTest extends FlowPublisherVerification<Long> {
    private BackgroundLoop background;

    public FlowPublisherTckTest() {
        super(new TestEnvironment(3000, 50, 20), 500);
    }

    @BeforeClass
    public void startLoop() {
        background = new BackgroundLoop();
    }

    @AfterClass
    public void endLoop() throws Exception {
        background.close();
    }

    @Override
    public Flow.Publisher<Long> createFlowPublisher(long count) {
        AsyncSequence<Long> numbers = out -> {
            for (long next = 0; next < count; next++) {
                out.emit(next);
            }
        };
        return numbers.toPublisher(background.loop);
    }

    @Override
    public Flow.Publisher<Long> createFailedFlowPublisher() {
        AsyncSequence<Long> failing = out -> {
            throw new IllegalStateException("on purpose");
        };
        return failing.toPublisher(background.loop);
    }
}
