package io.asyncio.examples.tour;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Runner;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The {@code tour} command. */
@Command(name = "tour", description = "Runs the programs of the tutorial.")
public final class Tour implements Callable<Integer> {
    private interface Program {
        void run(Supplier<EventLoop> loops) throws Exception;
    }

    private interface LoopProgram {
        void run(EventLoop loop) throws Exception;
    }

    private record Step(String title, List<Program> programs) {
        Step(String title, Program... programs) {
            this(title, List.of(programs));
        }
    }

    private static final List<Step> STEPS = List.of(
            new Step("Callbacks and timers", onLoop(Clock::run)),
            new Step("Futures", onLoop(HitOrMiss::run)),
            new Step("Sleep, by hand", task(HandMadeSleep::run)),
            new Step("What yields", task(Yielding::run)),
            new Step("Many tasks", task(Counters::run), task(Sums::run), task(Nested::run)),
            new Step("Sum or maximum", task(Overlap::run)),
            new Step(
                    "Failure and cancellation",
                    task(Forgotten::run),
                    task(Cancelling::run),
                    task(AllOrNothing::run),
                    task(Workers::run)),
            new Step("An echo server on raw sockets", task(RawSocketEcho::run)));

    @Parameters(paramLabel = "STEP", arity = "0..1", description = "The step to run. Default: all.")
    @Nullable
    Integer only;

    private static Program task(Action main) {
        return loops -> {
            try (Runner runner = new Runner(loops)) {
                runner.run(main);
            }
        };
    }

    private static Program onLoop(LoopProgram program) {
        return loops -> {
            try (EventLoop loop = loops.get()) {
                program.run(loop);
            }
        };
    }

    @Override
    public Integer call() throws Exception {
        if (only != null && (only < 1 || only > STEPS.size())) {
            throw new IllegalArgumentException("The tour has steps 1 to " + STEPS.size() + ", and no step " + only);
        }
        for (int number = 1; number <= STEPS.size(); number++) {
            if (only == null || only == number) {
                System.out.println("== " + number + ". " + STEPS.get(number - 1).title);
                run(number, Asyncio::newEventLoop);
            }
        }
        return 0;
    }

    /** Runs each program of a step on a new loop. */
    static void run(int number, Supplier<EventLoop> loops) throws Exception {
        for (Program program : STEPS.get(number - 1).programs) {
            program.run(loops);
        }
    }
}
