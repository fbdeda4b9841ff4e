package io.asyncio.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.asyncio.CancelledError;
import io.asyncio.conformance.Interpreter.UnsetException;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.streams.StreamReader;

/** The steps for a {@link StreamReader} that is fed by hand. */
final class ReaderOps {
    private static final byte[] END_OF_STREAM = {};

    private final Interpreter run;
    private final StreamReader reader = new StreamReader(8);
    private boolean ended;

    /** CPython drops bytes after a cancelled read-all or an overlong line, so the trace stops looking there. */
    private boolean spoiled;

    ReaderOps(Interpreter run) {
        this.run = run;
    }

    void define() {
        run.plainVoid("feed", (step, scope) -> {
            if (ended) {
                throw new UnsetException();
            }
            reader.feedData(step.text(0).getBytes(UTF_8));
        });
        run.plainVoid("feed_eof", (step, scope) -> {
            ended = true;
            reader.feedEof();
        });
        run.plain("at_eof", (step, scope) -> soundReader().atEof());
        run.propagating(
                "read", (step, scope) -> requireNonNullElse(soundReader().read(step.integer(0)), END_OF_STREAM));
        run.propagating("read_exactly", (step, scope) -> soundReader().readExactly(step.integer(0)));
        run.propagating(
                "read_until",
                (step, scope) -> soundReader()
                        .readUntil(step.texts(0).stream()
                                .map(text -> text.getBytes(UTF_8))
                                .toArray(byte[][]::new)));
        run.propagating("read_all", (step, scope) -> {
            try {
                return soundReader().readAll();
            } catch (CancelledError cancellation) {
                spoiled = true;
                throw cancellation;
            }
        });
        run.propagating("read_line", (step, scope) -> {
            try {
                return requireNonNullElse(soundReader().readLine(), END_OF_STREAM);
            } catch (LimitOverrunException overrun) {
                spoiled = true;
                throw overrun;
            }
        });
    }

    private StreamReader soundReader() {
        if (spoiled) {
            throw new UnsetException();
        }
        return reader;
    }
}
