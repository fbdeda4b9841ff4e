package io.asyncio.internal.pipe;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Pipes for a child on Linux that a selector can wait on. Each is a {@link Pipe}, and the child gets its end by opening
 * ours again through {@code /proc/self/fd}.
 *
 * <p>The JDK does not tell a channel's descriptor. It is the one whose flags follow the channel's blocking mode as that
 * is set at random. The search reads only what {@code /proc} says of a descriptor, so it disturbs no other.
 */
final class SelectablePipes {
    /** Our end of a pipe, which does not block, and a path that opens either end for as long as ours is open. */
    record End(SelectableChannel channel, Path path) {}

    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    /** Each halves the chance of a descriptor whose flags change for some other reason. */
    private static final int TRIALS = 40;

    private static final int NEARBY = 16;

    /** A pipe takes the lowest free descriptors: usually those that the last pipes had, or the next ones. */
    private static SortedSet<Integer> lastNumbers = new TreeSet<>();

    private final Map<Integer, SelectableChannel> sought = new TreeMap<>();
    private final Map<Integer, End> found = new HashMap<>();
    private final Map<String, Integer> firstEnds = new HashMap<>();
    private final SortedSet<Integer> numbers = new TreeSet<>();

    private SelectablePipes() {}

    /** An end for each of a child's {@code descriptors}, or none if {@code /proc} does not show them. Blocks. */
    static synchronized Map<Integer, End> tryOpen(Set<Integer> descriptors) throws IOException {
        List<Channel> unwanted = new ArrayList<>();
        try {
            SelectablePipes search = new SelectablePipes();
            for (int fd : descriptors) {
                Pipe pipe = Pipe.open();
                unwanted.addAll(List.of(pipe.source(), pipe.sink()));
                search.sought.put(fd, fd == Child.STDIN ? pipe.sink() : pipe.source());
            }
            if (descriptors.isEmpty() || !search.findAll()) {
                return Map.of();
            }
            search.found.values().forEach(end -> unwanted.remove(end.channel()));
            return search.found;
        } finally {
            for (Channel channel : unwanted) {
                channel.close();
            }
        }
    }

    private boolean findAll() throws IOException {
        for (int number : lastNumbers) {
            consider(number);
        }
        for (int i = 1; i <= NEARBY && !lastNumbers.isEmpty(); i++) {
            consider(lastNumbers.last() + i);
        }
        String[] all = sought.isEmpty() ? null : DESCRIPTORS.toFile().list();
        for (int i = 0; all != null && i < all.length; i++) {
            consider(Integer.parseInt(all[i]));
        }
        lastNumbers = numbers;
        return sought.isEmpty();
    }

    /** Only a pipe of which this process has both ends is tried. Of a running child's it has one. */
    private void consider(int number) throws IOException {
        String target = sought.isEmpty() ? "" : targetOf(number);
        Integer otherEnd = target.startsWith("pipe:") ? firstEnds.putIfAbsent(target, number) : null;
        if (otherEnd == null || otherEnd == number) {
            return;
        }
        for (var each : sought.entrySet()) {
            for (int end : new int[] {otherEnd, number}) {
                if (follows(end, each.getValue())) {
                    found.put(each.getKey(), new End(each.getValue().configureBlocking(false), pathOf(end)));
                    sought.remove(each.getKey());
                    numbers.addAll(List.of(otherEnd, number));
                    return;
                }
            }
        }
    }

    /** At random, since another thread may be switching a pipe of its own, or closing and reusing the number. */
    private static boolean follows(int number, SelectableChannel channel) {
        try (RandomAccessFile info = new RandomAccessFile("/proc/self/fdinfo/" + number, "r")) {
            channel.configureBlocking(true);
            byte[] blocking = stateOf(info);
            channel.configureBlocking(false);
            byte[] nonBlocking = stateOf(info);
            boolean follows = !Arrays.equals(blocking, nonBlocking);
            for (int trial = 0; follows && trial < TRIALS; trial++) {
                boolean blocks = ThreadLocalRandom.current().nextBoolean();
                channel.configureBlocking(blocks);
                follows = Arrays.equals(stateOf(info), blocks ? blocking : nonBlocking);
            }
            return follows;
        } catch (IOException closed) {
            return false;
        }
    }

    private static byte[] stateOf(RandomAccessFile info) throws IOException {
        byte[] state = new byte[128];
        info.seek(0);
        info.read(state);
        return state;
    }

    private static Path pathOf(int number) {
        return DESCRIPTORS.resolve(Integer.toString(number));
    }

    private static String targetOf(int number) {
        try {
            return Files.readSymbolicLink(pathOf(number)).toString();
        } catch (IOException closed) {
            return "";
        }
    }
}
