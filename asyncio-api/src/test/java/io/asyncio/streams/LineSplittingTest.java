package io.asyncio.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.asyncio.support.Virtual;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

final class LineSplittingTest {
    @Test
    void aLongLineEndsAtItsNewlineWhereverThatFallsInAStep() throws Exception {
        Virtual.run(() -> {
            for (int length = 0; length < 300; length++) {
                for (int behind = 0; behind < 40; behind++) {
                    byte[] data = new byte[length + 1 + behind];
                    Arrays.fill(data, (byte) ('\n' + 1));
                    data[length] = '\n';
                    StreamReader reader = new StreamReader();
                    reader.feedData(data);
                    reader.feedEof();

                    assertEquals(length + 1, reader.readLine().length);
                    assertEquals(behind, reader.readAll().length);
                }
            }
        });
    }

    /** The search looks at whole words, where the bytes beside a newline, and those like it, could mislead it. */
    @Test
    void linesEndAtEachNewlineWhateverLiesAroundIt() throws Exception {
        byte[] alphabet = {'\n', '\n' + 1, '\n' - 1, (byte) ('\n' | 0x80), 0, 1, -1, 'a'};
        Random random = new Random(1);
        byte[] data = new byte[20_000];
        for (int i = 0; i < data.length; i++) {
            data[i] = alphabet[random.nextInt(alphabet.length)];
        }
        Virtual.run(() -> {
            StreamReader reader = new StreamReader();
            reader.feedData(data);
            reader.feedEof();
            for (int start = 0, end = 0; end < data.length; end++) {
                if (data[end] == '\n' || end == data.length - 1) {
                    assertArrayEquals(Arrays.copyOfRange(data, start, end + 1), reader.readLine());
                    start = end + 1;
                }
            }
            assertNull(reader.readLine());
        });
    }

    @Test
    void aSeparatorIsFoundWhereAStringFindsItAmongNearMisses() throws Exception {
        Random random = new Random(2);
        IntFunction<String> word = length -> random.ints(length, 0, 4)
                .mapToObj(pick -> pick == 0 ? "b" : "a")
                .collect(Collectors.joining());
        Virtual.run(() -> {
            for (int round = 0; round < 2000; round++) {
                String separator = word.apply(1 + random.nextInt(12));
                String data = word.apply(random.nextInt(400)) + separator + word.apply(random.nextInt(3));
                StreamReader reader = new StreamReader();
                reader.feedData(data.getBytes(UTF_8));

                assertEquals(
                        data.indexOf(separator) + separator.length(),
                        reader.readUntil(separator.getBytes(UTF_8)).length);
            }
        });
    }
}
