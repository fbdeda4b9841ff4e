package io.asyncio.benchmark;

import io.asyncio.Asyncio;
import io.asyncio.benchmark.Stopwatch.Tally;
import io.asyncio.process.Subprocess;
import io.asyncio.process.SubprocessOptions;
import io.asyncio.process.Subprocesses;
import java.util.Arrays;
import java.util.List;

/**
 * What it costs to start a child or a loop. These have a process to themselves, since open sockets slow the first, and an
 * open loop spares the second some work. {@code start_programs.py} does the same.
 */
final class StartPrograms {
    private static final byte[] INPUT = new byte[64];

    private StartPrograms() {}

    public static void main(String[] args) throws Exception {
        Stopwatch stopwatch = new Stopwatch();
        stopwatch.add("start `cat`, and communicate", 1, (n, tally) -> Asyncio.run(() -> children(n, tally)));
        stopwatch.add("`Asyncio.run` of nothing", 10, StartPrograms::runs);
        stopwatch.serve();
    }

    private static void children(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            try (Subprocess cat = Subprocesses.createSubprocessExec(List.of("cat"), SubprocessOptions.PIPES)) {
                tally.countIf(Arrays.equals(cat.communicate(INPUT).stdout(), INPUT));
            }
        }
    }

    private static void runs(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            int value = i;
            tally.countIf(Asyncio.run(() -> value) == i);
        }
    }
}
