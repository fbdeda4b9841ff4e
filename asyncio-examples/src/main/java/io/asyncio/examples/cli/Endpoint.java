package io.asyncio.examples.cli;

import io.asyncio.Action;
import io.asyncio.net.Server;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code --host} and {@code --port} options. */
public final class Endpoint {
    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    CommandSpec command;

    @Option(names = "--host", description = "Default: ${DEFAULT-VALUE}.")
    String host = "127.0.0.1";

    private int port;

    @Option(names = "--port", defaultValue = "8888", description = "Default: 8888. For a server, 0 picks one.")
    void setPort(int port) {
        if (port < 0 || port > 65_535) {
            throw new ParameterException(command.commandLine(), "--port must be from 0 to 65535, not " + port);
        }
        this.port = port;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** In the main task: announces {@code server}, and suspends until a signal cancels the task. */
    public void serve(Server server) throws Exception {
        serve(server.port(), server::serveForever);
    }

    /** Announces the port, and runs {@code serving}. A signal cancels the task, so clean-up goes in a finally block. */
    public void serve(int boundPort, Action serving) throws Exception {
        announce(boundPort);
        try {
            serving.run();
        } finally {
            System.out.println("Stopped");
        }
    }

    /** Prints the line that scripts wait for. */
    public void announce(int boundPort) {
        System.out.println("Serving on " + show(boundPort));
    }

    private String show(int anyPort) {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + anyPort;
    }

    @Override
    public String toString() {
        return show(port);
    }
}
