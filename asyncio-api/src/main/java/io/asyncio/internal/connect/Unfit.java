package io.asyncio.internal.connect;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;

/** Refuses an option that cannot apply, which would otherwise be ignored in silence. */
final class Unfit {
    private Unfit() {}

    /** For a connection whose route is not the loop's to choose. */
    static void refuseRouting(ConnectOptions options, String subject) {
        refuse(options.localAddress() != null, "localAddress", subject);
        refuse(options.happyEyeballsDelay() != null, "happyEyeballsDelay", subject);
    }

    static void refuseBinding(ServerOptions options, String subject) {
        refuse(options.backlog().isPresent(), "backlog", subject);
        refuse(!options.reuseAddress(), "reuseAddress", subject);
        refuse(options.reusePort(), "reusePort", subject);
    }

    static void refuseListening(ServerOptions options, String subject) {
        refuseBinding(options, subject);
        refuse(!options.startServing(), "startServing", subject);
        refuse(options.maxConnections() != ServerOptions.DEFAULT.maxConnections(), "maxConnections", subject);
    }

    static void refuse(boolean given, String option, String subject) {
        if (given) {
            throw new IllegalArgumentException(
                    "The option " + option + " cannot apply to " + subject + "; leave it out");
        }
    }
}
