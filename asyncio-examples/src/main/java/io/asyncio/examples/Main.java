package io.asyncio.examples;

import io.asyncio.examples.chat.ChatServer;
import io.asyncio.examples.echo.Demo;
import io.asyncio.examples.echo.EchoClientCommand;
import io.asyncio.examples.echo.EchoServerCommand;
import io.asyncio.examples.gateway.HttpGateway;
import io.asyncio.examples.kv.KvServer;
import io.asyncio.examples.proxy.Proxy;
import io.asyncio.examples.rpc.Rpc;
import io.asyncio.examples.tour.Tour;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** Runs one of the demos, or with no arguments an echo server and its clients together. */
@Command(
        name = "asyncio-examples",
        description = "Demos of asyncio for Java. With no command, runs an echo server and its clients together.",
        subcommands = {
            EchoServerCommand.class,
            EchoClientCommand.class,
            Tour.class,
            ChatServer.class,
            HttpGateway.class,
            KvServer.class,
            Proxy.class,
            Rpc.class,
        })
public final class Main implements Callable<Integer> {
    private static final int EXIT_INTERRUPTED = 130;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        // One line for each log record, in place of the JDK's two.
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "%4$s: %5$s%6$s%n");
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, arguments) -> {
                    mistake.getCommandLine().getErr().println("error: " + mistake.getMessage() + " (see --help)");
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler(Main::explain);
    }

    /** What a user can cause gets one line. Only a fault of the program gets a stack trace. */
    private static int explain(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof InterruptedException) {
            return EXIT_INTERRUPTED;
        }
        if (failure instanceof IOException
                || failure instanceof TimeoutException
                || failure instanceof IllegalArgumentException
                || failure instanceof UnsupportedOperationException) {
            command.getErr().println("error: " + failure.getMessage());
            return CommandLine.ExitCode.SOFTWARE;
        }
        throw failure;
    }

    @Override
    public Integer call() throws Exception {
        Demo.run();
        return CommandLine.ExitCode.OK;
    }
}
