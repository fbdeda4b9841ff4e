package io.asyncio;

import io.asyncio.internal.os.OsSignals;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.HashMap;
import java.util.Map;

/** One loop's signal handlers, by the signal's number. */
final class SignalHandlers {
    private final EventLoop loop;
    private final Map<Integer, Callbacks.Soon> handlers = new HashMap<>();
    private final Runnable removeAll = this::removeAll;

    SignalHandlers(EventLoop loop) {
        this.loop = loop;
    }

    void add(String signal, Action callback) {
        Scheduler scheduler = loop.scheduler();
        scheduler.checkThread("EventLoop.addSignalHandler");
        scheduler.checkNotClosing();
        int number = OsSignals.numberOf(signal);
        Callbacks.Soon handler = new Callbacks.Soon(loop, callback, scheduler.copyVariables());
        OsSignals.listen(signal, this, () -> scheduler.submit(Job.of(() -> handle(number))));
        handlers.put(number, handler);
        scheduler.resources().atClose(removeAll);
    }

    boolean remove(String signal) {
        loop.scheduler().checkThread("EventLoop.removeSignalHandler");
        int number = OsSignals.numberOf(signal);
        OsSignals.stopListening(number, this);
        return handlers.remove(number) != null;
    }

    private void handle(int number) {
        Callbacks.Soon handler = handlers.get(number);
        if (handler != null) {
            handler.run();
        }
    }

    private void removeAll() {
        handlers.keySet().forEach(number -> OsSignals.stopListening(number, this));
        handlers.clear();
    }
}
