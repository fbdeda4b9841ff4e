package io.asyncio.netty;

import static io.asyncio.Asyncio.withTaskGroup;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.Streams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The readers of a loop pass arrays on to each other, so none that a read returns may be among them. */
final class ReusedArraysTest {
    private static final int[] SIZES = {2032, 2033, 3000, 5000, 6000, 20_000, 30_000};

    @Test
    void whatAReadReturnedStaysAsItWasWhateverComesLater() throws Exception {
        Asyncio.run(() -> {
            try (Server server = Streams.startServer(StreamReader::transferTo, "127.0.0.1", 0)) {
                withTaskGroup(group -> {
                    for (int seed = 0; seed < 8; seed++) {
                        Random random = new Random(seed);
                        group.createTask(() -> talk(server.port(), random));
                    }
                });
            }
        });
    }

    private static void talk(int port, Random random) throws IOException {
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        List<byte[]> kept = new ArrayList<>();
        try (StreamPair pair = Streams.openConnection("127.0.0.1", port)) {
            for (int round = 0; round < 150; round++) {
                byte[] message = new byte[SIZES[random.nextInt(SIZES.length)]];
                random.nextBytes(message);
                sent.writeBytes(message);
                pair.writer().write(message);
                for (int left = message.length; left > 0; left -= kept.get(kept.size() - 1).length) {
                    kept.add(readSome(pair.reader(), random.nextBoolean() ? left : 1 + random.nextInt(left), random));
                }
            }
        }
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        kept.forEach(received::writeBytes);
        assertArrayEquals(sent.toByteArray(), received.toByteArray());
    }

    private static byte[] readSome(StreamReader reader, int most, Random random) throws IOException {
        byte[] target = new byte[most];
        return switch (random.nextInt(3)) {
            case 0 -> reader.read(most);
            case 1 -> reader.readExactly(most);
            default -> Arrays.copyOf(target, reader.read(target, 0, most));
        };
    }
}
