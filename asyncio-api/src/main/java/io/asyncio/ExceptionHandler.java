package io.asyncio;

/** Receives the failures of a loop that had no caller to go to. The default one logs them. */
@FunctionalInterface
public interface ExceptionHandler {
    /** Runs on the loop, and must not suspend. If it throws, both failures are logged. */
    void handle(EventLoop loop, ErrorReport report) throws Exception;
}
