package io.asyncio.contract;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.contract.Steps.pattern;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.asyncio.Task;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Both ends act at random. A failure names the seed and the moves. */
public interface RandomTrafficContract extends Contract {
    /** Plays one script. */
    interface Game {
        void play(SplittableRandom random, List<String> moves) throws Exception;
    }

    private void playEach(Game game) throws Exception {
        run(() -> {
            for (int seed = 0; seed < fixture().scripts(); seed++) {
                List<String> moves = new ArrayList<>();
                try {
                    game.play(new SplittableRandom(seed), moves);
                } catch (Exception | AssertionError failure) {
                    throw new AssertionError("Seed " + seed + ": " + failure + ", after " + moves, failure);
                }
            }
        });
    }

    @Test
    default void randomMovesOfTwoProtocolsLoseNothingSilently() throws Exception {
        playEach((random, moves) -> {
            Player one = new Player("near", fixture(), random, moves);
            Player two = new Player("far", fixture(), random, moves);
            playPair(one.recorder, two.recorder, (near, far) -> {
                for (int left = random.nextInt(40); left > 0; left--) {
                    (random.nextBoolean() ? one : two).move();
                    letTimePass(random);
                }
                one.stopMoving();
                two.stopMoving();
                one.leave();
                two.leave();
                near.awaitLoss();
                far.awaitLoss();
                one.checkWhatItGotFrom(two);
                two.checkWhatItGotFrom(one);
            });
        });
    }

    @Test
    default void randomlyCancelledReadsAndDrainsLoseNothing() throws Exception {
        playEach((random, moves) -> {
            StreamReaderProtocol reading = new StreamReaderProtocol(new StreamReader(1 << 20));
            StreamReaderProtocol writing = new StreamReaderProtocol(new StreamReader());
            Recorder one = new Recorder().around(reading);
            Recorder two = new Recorder().around(writing);
            boolean nearReads = random.nextBoolean();
            playPair(nearReads ? one : two, nearReads ? two : one, (near, far) -> {
                byte[] all = pattern(1 + random.nextInt(fixture().floodSize() / 16));
                StreamWriter writer = new StreamWriter(two.transport, writing);
                writer.transport().setWriteBufferLimits(WriteBufferLimits.ofHigh(random.nextInt(2000)));
                SplittableRandom writersRandom = random.split();
                Task<Void> sending = createTask(() -> send(all, writer, writersRandom));

                ByteArrayOutputStream got = new ByteArrayOutputStream();
                while (!reading.reader().atEof()) {
                    int kind = random.nextInt(4);
                    int count = Math.min(1 + random.nextInt(all.length), all.length - got.size());
                    moves.add("read " + kind + " of " + count);
                    cancelAtRandom(createTask(() -> got.writeBytes(read(reading.reader(), kind, count))), random);
                }
                sending.await();
                assertArrayEquals(all, got.toByteArray());
            });
        });
    }

    private static void send(byte[] all, StreamWriter writer, SplittableRandom random) throws Exception {
        for (int next = 0; next < all.length; ) {
            int count = Math.min(all.length - next, 1 + random.nextInt(1 + all.length / 4));
            writer.write(all, next, count);
            next += count;
            cancelAtRandom(random.nextBoolean() ? createTask(writer::drain) : createTask(writer::flush), random);
        }
        writer.close();
        writer.waitClosed();
    }

    private static byte[] read(StreamReader reader, int kind, int count) throws IOException {
        byte[] bytes = switch (kind) {
            case 0 -> reader.read(count + 1);
            case 1 -> reader.readExactly(count);
            case 2 -> reader.readLine();
            default -> reader.readAll();
        };
        return bytes == null ? new byte[0] : bytes;
    }

    private static void cancelAtRandom(Task<Void> task, SplittableRandom random) throws Exception {
        letTimePass(random);
        task.cancel();
        waitAll(List.of(task));
        if (!task.isCancelled()) {
            task.await();
        }
    }

    private static void letTimePass(SplittableRandom random) {
        if (random.nextInt(8) == 0) {
            sleep(Duration.ofMillis(1));
        }
        for (int passes = random.nextInt(4); passes > 0; passes--) {
            sleep(Duration.ZERO);
        }
    }
}
