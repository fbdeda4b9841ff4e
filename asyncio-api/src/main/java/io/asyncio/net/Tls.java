package io.asyncio.net;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.internal.tls.Credentials;
import io.asyncio.internal.tls.HostNames;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * The TLS settings of one side, client or server. Each {@code with…} method returns a changed copy. Make one at
 * start-up and share it, for the methods that take files read and check them at once.
 *
 * <pre>{@code
 * ServerOptions.DEFAULT.withTls(Tls.server(Path.of("chain.pem"), Path.of("key.pem")))
 * ConnectOptions.DEFAULT.withTls(Tls.client())
 * }</pre>
 */
public final class Tls {
    /** Whether a server asks its clients for a certificate. One that is presented must be trusted. */
    public enum ClientCertificate {
        /** It does not ask. */
        NONE,
        /** It asks, and also admits a client that has none. */
        OPTIONAL,
        /** It refuses a client that has none. */
        REQUIRED
    }

    private final boolean server;
    private final Supplier<SSLContext> context;

    /** Null where the context is the caller's. */
    private final @Nullable Credentials credentials;

    private ClientCertificate clientCertificate = ClientCertificate.NONE;
    private @Nullable String serverName;
    private boolean checksName = true;
    private boolean raggedEof;
    private List<String> applicationProtocols = List.of();
    private List<String> versions = List.of();
    private Duration handshakeTimeout = Duration.ofSeconds(60);
    private BiConsumer<@Nullable SocketAddress, IOException> handshakeFailureHandler = (peer, failure) -> {};

    private Tls(boolean server, Supplier<SSLContext> context, @Nullable Credentials credentials) {
        this.server = server;
        this.context = context;
        this.credentials = credentials;
    }

    /** A client that trusts the JVM's authorities, and checks the server's name. */
    public static Tls client() {
        try {
            Credentials credentials = Credentials.ofClient();
            return new Tls(false, credentials::context, credentials);
        } catch (GeneralSecurityException cause) {
            throw new IllegalStateException(
                    "The JVM's default SSLContext is unusable; check the javax.net.ssl properties", cause);
        }
    }

    /**
     * A client with the keys and trust of {@code context}. Whatever its trust manager says, the server's certificate must
     * be in date and for the right name, unless you use {@link #withoutNameCheck}.
     */
    public static Tls client(SSLContext context) {
        return new Tls(false, initialised(context), null);
    }

    /** A server with the keys and trust of {@code context}. */
    public static Tls server(SSLContext context) {
        return new Tls(true, initialised(context), null);
    }

    /** A server with a certificate from PEM files: see {@link #withCertificate(Path, Path, char[])}. */
    public static Tls server(Path chain, Path key) throws IOException {
        return server(chain, key, null);
    }

    /** As {@link #server(Path, Path)}, for a key that may be encrypted. */
    public static Tls server(Path chain, Path key, char @Nullable [] password) throws IOException {
        Credentials credentials = Credentials.ofServer().presenting(chain, key, password);
        return new Tls(true, credentials::context, credentials);
    }

    /** As {@link #withCertificate(Path, Path, char[])}, for a key that is not encrypted. */
    @CheckReturnValue
    public Tls withCertificate(Path chain, Path key) throws IOException {
        return withCertificate(chain, key, null);
    }

    /**
     * Adds a certificate to present. A server that has several picks by the name that the client asks for (SNI), and
     * a client by the authorities that the server names. Otherwise each presents its first.
     *
     * @param chain a PEM file with the certificate, and then its issuers
     * @param key a PEM file, perhaps the same one, with the private key: PKCS#8, or traditional RSA or EC
     * @param password for an encrypted key. A copy is kept, for {@link #reload}.
     * @throws IOException if a file cannot be read, the password is wrong, or the key is not the certificate's
     */
    @CheckReturnValue
    public Tls withCertificate(Path chain, Path key, char @Nullable [] password) throws IOException {
        return using(ownCredentials("withCertificate").presenting(chain, key, password));
    }

    /**
     * Trusts the certificates in a PEM file while they are in date, and no others. A server then requires a certificate
     * of each client, unless {@link #withClientCertificate} has made that optional.
     */
    @CheckReturnValue
    public Tls withTrust(Path authorities) throws IOException {
        Tls copy = using(ownCredentials("withTrust").trusting(authorities));
        if (server && clientCertificate == ClientCertificate.NONE) {
            copy.clientCertificate = ClientCertificate.REQUIRED;
        }
        return copy;
    }

    /** For a server: whether it asks for its clients' certificates. With PEM files, call {@link #withTrust} first. */
    @CheckReturnValue
    public Tls withClientCertificate(ClientCertificate wanted) {
        checkSide(true, "withClientCertificate");
        if (wanted != ClientCertificate.NONE && credentials != null && credentials.trustsNobody()) {
            throw new IllegalStateException("Say whose client certificates to accept: call withTrust first");
        }
        return with(copy -> copy.clientCertificate = requireNonNull(wanted, "wanted"));
    }

    /** For a client: the name to ask for (SNI) and to check. By default, the host that it connects to. */
    @CheckReturnValue
    public Tls withServerName(String name) {
        checkSide(false, "withServerName");
        if (name.isBlank()) {
            throw new IllegalArgumentException("The server name is empty; to check none, use withoutNameCheck()");
        }
        return with(copy -> copy.serverName = name);
    }

    /**
     * For a client: accepts a trusted certificate whatever name it is for. Anyone who has one from a trusted authority
     * can then pose as the server, so use it only with {@link #withTrust} and an authority of your own.
     */
    @CheckReturnValue
    public Tls withoutNameCheck() {
        checkSide(false, "withoutNameCheck");
        return with(copy -> copy.checksName = false);
    }

    /**
     * The protocols to offer (ALPN), such as {@code "h2"}, best first. {@link Transport#applicationProtocol} gives the
     * server's choice. If both sides offer some and share none, the handshake fails.
     */
    @CheckReturnValue
    public Tls withApplicationProtocols(String... protocols) {
        // Refuses an empty name now, not in each handshake.
        SSLEngine trial = context.get().createSSLEngine();
        SSLParameters parameters = trial.getSSLParameters();
        parameters.setApplicationProtocols(protocols);
        trial.setSSLParameters(parameters);
        if (!Arrays.equals(protocols, trial.getSSLParameters().getApplicationProtocols())) {
            throw new IllegalStateException("This TLS provider takes " + List.of(protocols)
                    + " only as its context is built: use SslContextBuilder.applicationProtocolConfig");
        }
        return with(copy -> copy.applicationProtocols = List.of(protocols));
    }

    /** The versions to allow, such as {@code "TLSv1.3"}. By default, those of the context: 1.3 and 1.2. */
    @CheckReturnValue
    public Tls withVersions(String... versions) {
        List<String> supported =
                List.of(context.get().getSupportedSSLParameters().getProtocols());
        if (versions.length == 0 || !supported.containsAll(List.of(versions))) {
            throw new IllegalArgumentException(
                    "withVersions needs some of " + supported + ", not " + List.of(versions));
        }
        return with(copy -> copy.versions = List.of(versions));
    }

    /** How long a handshake may take. 60 s by default. */
    @CheckReturnValue
    public Tls withHandshakeTimeout(Duration timeout) {
        return with(copy -> copy.handshakeTimeout = OptionChecks.positive("handshakeTimeout", timeout));
    }

    /**
     * Tells {@code handler} the peer's address and the failure, as a callback on the connection's loop, whenever a
     * handshake fails or times out. This is how a server learns of it; by default it drops such a client in silence.
     */
    @CheckReturnValue
    public Tls withHandshakeFailureHandler(BiConsumer<@Nullable SocketAddress, IOException> handler) {
        return with(copy -> copy.handshakeFailureHandler = requireNonNull(handler, "handler"));
    }

    /**
     * Takes an end without close_notify as the end of the stream, where it would throw. Anyone on the path can then cut
     * the stream short unnoticed, so use it only with a protocol that marks the end of its own messages.
     */
    @CheckReturnValue
    public Tls withRaggedEof(boolean accepted) {
        return with(copy -> copy.raggedEof = accepted);
    }

    /**
     * Reads the PEM files again. Later handshakes of this {@code Tls} and of its copies use them, and open connections
     * go on as they are. Thread-safe. It blocks on the files, so a task calls it through {@code toThread}.
     *
     * @throws IOException if a file is bad, or a certificate to present is out of date. Nothing has then changed.
     * @throws IllegalStateException if this was made from an {@code SSLContext}
     */
    public void reload() throws IOException {
        ownCredentials("reload").reload();
    }

    /** See {@link #withRaggedEof}. */
    public boolean raggedEof() {
        return raggedEof;
    }

    /** Whether these are a server's settings. */
    public boolean isServer() {
        return server;
    }

    /** See {@link #withHandshakeTimeout}. */
    public Duration handshakeTimeout() {
        return handshakeTimeout;
    }

    /** See {@link #withHandshakeFailureHandler}. */
    public BiConsumer<@Nullable SocketAddress, IOException> handshakeFailureHandler() {
        return handshakeFailureHandler;
    }

    /** As {@link #newEngine(String, int)}, for a server, or a client that has a server name. */
    public SSLEngine newEngine() {
        return newEngine(null, -1);
    }

    /**
     * An engine with these settings, such as for a Netty {@code SslHandler} of your own. The handshake's timeout, its
     * failure handler and ragged ends are not an engine's concern, and it leaves the name to the trust manager.
     *
     * @param host what a client connects to, or null if that is not known
     * @param port with the name, what a client resumes sessions by; or -1
     * @throws IllegalArgumentException if a client is to check the name, and has none
     */
    public SSLEngine newEngine(@Nullable String host, int port) {
        String given = server ? null : serverName != null ? serverName : host;
        if (!server && checksName && given == null) {
            throw new IllegalArgumentException("There is no host name to check the server's certificate against;"
                    + " give one with Tls.withServerName, or opt out with Tls.withoutNameCheck");
        }
        // A certificate has neither the brackets of an IPv6 address nor the last dot of an absolute name.
        String name = given == null ? null : HostNames.toAscii(given.replaceAll("^\\[|]$|\\.$", ""));
        SSLEngine engine = context.get().createSSLEngine(name, port);
        engine.setUseClientMode(!server);
        SSLParameters parameters = engine.getSSLParameters();
        if (!server) {
            // Netty's engines begin with the check on, and null would leave it so.
            parameters.setEndpointIdentificationAlgorithm(checksName ? "HTTPS" : "");
        }
        if (name != null) {
            parameters.setServerNames(indication(name));
        }
        if (clientCertificate == ClientCertificate.REQUIRED) {
            parameters.setNeedClientAuth(true);
        } else if (clientCertificate == ClientCertificate.OPTIONAL) {
            parameters.setWantClientAuth(true);
        }
        if (!versions.isEmpty()) {
            parameters.setProtocols(versions.toArray(String[]::new));
        }
        if (!applicationProtocols.isEmpty()) {
            parameters.setApplicationProtocols(applicationProtocols.toArray(String[]::new));
        }
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Left to itself, the JDK sends no name that lacks a dot. SNI never carries an address. */
    private static List<SNIServerName> indication(String name) {
        try {
            return name.matches("[0-9.]+") ? List.of() : List.of(new SNIHostName(name));
        } catch (IllegalArgumentException notAHostName) {
            return List.of();
        }
    }

    /** Returns this, if it is for that side. */
    Tls checkSide(boolean forServer, String method) {
        if (server != forServer) {
            throw new IllegalArgumentException(method + " is for a Tls made by "
                    + (forServer ? "Tls.server, not by Tls.client" : "Tls.client, not by Tls.server"));
        }
        return this;
    }

    /** Throws now what a context that lacks its {@code init} would throw for each connection. */
    private static Supplier<SSLContext> initialised(SSLContext context) {
        context.createSSLEngine();
        return () -> context;
    }

    private Credentials ownCredentials(String method) {
        if (credentials == null) {
            throw new IllegalStateException(method + " cannot change the SSLContext that this Tls was given;"
                    + " set that up with its own key and trust managers");
        }
        return credentials;
    }

    private Tls using(Credentials changed) {
        return copyTo(new Tls(server, changed::context, changed));
    }

    private Tls with(Consumer<Tls> change) {
        Tls copy = copyTo(new Tls(server, context, credentials));
        change.accept(copy);
        return copy;
    }

    private Tls copyTo(Tls copy) {
        copy.clientCertificate = clientCertificate;
        copy.serverName = serverName;
        copy.checksName = checksName;
        copy.raggedEof = raggedEof;
        copy.applicationProtocols = applicationProtocols;
        copy.versions = versions;
        copy.handshakeTimeout = handshakeTimeout;
        copy.handshakeFailureHandler = handshakeFailureHandler;
        return copy;
    }
}
