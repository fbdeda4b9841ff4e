package io.asyncio.contract;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One end of a connection that makes random moves, from a task and from inside its callbacks. */
final class Player {
    final Recorder recorder = new Recorder();

    private final String name;
    private final Fixture fixture;
    private final SplittableRandom random;
    private final List<String> moves;
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private int movesInCallbacks;
    private boolean paused;
    private boolean wroteEof;
    private boolean aborted;

    /** Whether it ended the connection before the peer's end of stream, and so gave up the rest of its input. */
    private boolean hungUp;

    Player(String name, Fixture fixture, SplittableRandom random, List<String> moves) {
        this.name = name;
        this.fixture = fixture;
        this.random = random.split();
        this.moves = moves;
        this.movesInCallbacks = random.nextInt(8);
        if (fixture.halfCloses() && random.nextInt(4) > 0) {
            recorder.stayingOpen();
        }
        for (String event : List.of("made", "pause", "resume", "lost")) {
            recorder.on(event, this::moveInCallback);
        }
        for (String event : List.of("data", "eof")) {
            recorder.on(event, () -> {
                assertFalse(paused || hungUp, name + " got " + event + " while paused or closing");
                moveInCallback();
            });
        }
    }

    private void moveInCallback() {
        if (movesInCallbacks > 0 && random.nextBoolean()) {
            movesInCallbacks--;
            move();
        }
    }

    void move() {
        Transport transport = recorder.transport;
        int choice = random.nextInt(100);
        if (choice < 50) {
            write(1 + random.nextInt(choice < 5 ? fixture.floodSize() / 4 : 300));
        } else if (choice < 65) {
            note("pauses");
            paused = true;
            transport.pauseReading();
        } else if (choice < 85) {
            resume();
        } else if (choice < 93) {
            int high = random.nextInt(3) * random.nextInt(50_000);
            note("sets the high mark to " + high);
            transport.setWriteBufferLimits(WriteBufferLimits.ofHigh(high));
        } else if (choice < 97) {
            writeEof();
        } else if (choice < 99) {
            close();
        } else {
            note("aborts");
            aborted = true;
            hungUp |= !recorder.has("eof");
            transport.abort();
        }
    }

    private void write(int size) {
        if (!wroteEof && !recorder.transport.isClosing()) {
            note("writes " + size);
            byte[] bytes = new byte[size];
            random.nextBytes(bytes);
            written.writeBytes(bytes);
            recorder.transport.write(bytes);
        }
    }

    private void resume() {
        note("resumes");
        paused = false;
        recorder.transport.resumeReading();
    }

    private void writeEof() {
        if (fixture.halfCloses()) {
            note("writes EOF");
            wroteEof = true;
            recorder.transport.writeEof();
        }
    }

    private void close() {
        note("closes");
        hungUp |= !recorder.has("eof");
        recorder.transport.close();
    }

    void stopMoving() {
        movesInCallbacks = 0;
        resume();
    }

    /** Ends the connection as politely as it allows. */
    void leave() {
        if (recorder.has("eof") || (!fixture.halfCloses() && name.equals("near"))) {
            close();
        } else {
            recorder.on("eof", this::close);
            writeEof();
        }
    }

    void checkWhatItGotFrom(Player peer) {
        byte[] sent = peer.written.toByteArray();
        byte[] got = recorder.bytes();
        assertTrue(got.length <= sent.length, name + " got more than was sent");
        assertArrayEquals(Arrays.copyOf(sent, got.length), got, name + " got other bytes than were sent");

        boolean someoneKnows = hungUp || aborted || peer.aborted || recorder.cause != null;
        if (!someoneKnows) {
            assertTrue(recorder.has("eof"), name + " ended with no cause and no end of stream: " + recorder);
            assertEquals(
                    sent.length, got.length, name + " saw an orderly end of a cut stream; the peer: " + peer.recorder);
        }
        if (!(hungUp || aborted || peer.hungUp || peer.aborted)) {
            assertNull(recorder.cause, name + " failed though both ends were polite");
        }
    }

    private void note(String move) {
        moves.add(name + " " + move);
    }
}
