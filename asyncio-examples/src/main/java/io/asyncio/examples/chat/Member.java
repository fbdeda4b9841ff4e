package io.asyncio.examples.chat;

import static io.asyncio.Asyncio.getRunningLoop;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Handle;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One client of the chat. If it reads too slowly it misses lines, and nobody else waits or pays for it. */
@SuppressWarnings("NullAway.Init") // connectionMade comes first.
final class Member implements Protocol {
    private static final int LONGEST_LINE = 4096;

    private final Room room;
    private final Duration idleTimeout;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private Transport transport;
    private String name;
    private Handle idleTimer;
    private boolean behind;
    private long missed;

    Member(Room room, Duration idleTimeout) {
        this.room = room;
        this.idleTimeout = idleTimeout;
    }

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
        name = room.join(this);
        notice("welcome, " + name);
        startIdleTimer();
    }

    @Override
    public void dataReceived(byte[] data) {
        idleTimer.cancel();
        startIdleTimer();
        for (byte next : data) {
            if (next == '\n') {
                room.tellOthers(this, name + ": " + line.toString(UTF_8).stripTrailing());
                line.reset();
            } else if (line.size() < LONGEST_LINE) {
                line.write(next);
            } else {
                dismiss("a line may have " + LONGEST_LINE + " bytes");
                return;
            }
        }
    }

    void hear(byte[] message) {
        if (behind) {
            missed++;
        } else if (!transport.isClosing()) {
            transport.write(message);
        }
    }

    @Override
    public void pauseWriting() {
        behind = true;
    }

    @Override
    public void resumeWriting() {
        behind = false;
        if (missed > 0) {
            notice("you missed " + missed + " lines");
            missed = 0;
        }
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
        idleTimer.cancel();
        room.leave(this, name);
    }

    private void startIdleTimer() {
        idleTimer =
                getRunningLoop().callLater(idleTimeout, () -> dismiss("idle for " + idleTimeout.toSeconds() + " s"));
    }

    private void dismiss(String reason) {
        notice("goodbye: " + reason);
        transport.close();
    }

    private void notice(String text) {
        transport.write("* " + text + "\n");
    }
}
