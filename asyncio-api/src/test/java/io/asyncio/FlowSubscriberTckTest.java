package io.asyncio;

import io.asyncio.support.BackgroundLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowSubscriberBlackboxVerification;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;

/** The Reactive Streams TCK, for the subscriber of {@link AsyncSequence#from}. */
public final class FlowSubscriberTckTest extends FlowSubscriberBlackboxVerification<Integer> {
    private BackgroundLoop background;

    public FlowSubscriberTckTest() {
        super(new TestEnvironment(3000, 50, 20));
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
    @SuppressWarnings("unchecked")
    public Flow.Subscriber<Integer> createFlowSubscriber() {
        CompletableFuture<Flow.Subscriber<?>> made = new CompletableFuture<>();
        Flow.Publisher<Integer> publisher = made::complete;
        Asyncio.runCoroutineThreadsafe(AsyncSequence.from(publisher)::toList, background.loop);
        return (Flow.Subscriber<Integer>) made.join();
    }

    @Override
    public Integer createElement(int element) {
        return element;
    }
}
