package io.asyncio.internal.tls;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** What one side presents, and whom it trusts. Copies share their files, so renewing one renews the others. */
public final class Credentials {
    /** Shared, so that its clients resume each other's sessions. */
    private static final Credentials OF_JVM = new Credentials(false, List.of(), null);

    private final boolean server;
    private final List<Renewable<Identity>> identities;

    /** Null for the default: a client trusts the JVM's authorities, and a server nobody. */
    private final @Nullable Renewable<Authorities> trust;

    private volatile @Nullable Built built;

    private record Built(
            List<Identity> identities, @Nullable Authorities trust, SSLContext context) {}

    private Credentials(boolean server, List<Renewable<Identity>> identities, @Nullable Renewable<Authorities> trust) {
        this.server = server;
        this.identities = identities;
        this.trust = trust;
    }

    public static Credentials ofServer() {
        return new Credentials(true, List.of(), null);
    }

    /** The JVM's, until something is added. */
    public static Credentials ofClient() throws GeneralSecurityException {
        SSLContext jvmDefault = SSLContext.getDefault();
        if (jvmDefault.getProtocol().equals("Default")) {
            return OF_JVM;
        }
        // The app has set a default of its own.
        Credentials credentials = new Credentials(false, List.of(), null);
        credentials.built = new Built(List.of(), null, jvmDefault);
        return credentials;
    }

    public Credentials presenting(Path chain, Path key, char @Nullable [] password) throws IOException {
        char[] kept = password == null ? null : password.clone();
        var added = new Renewable<>(
                PemFiles.identity(chain, key, kept),
                () -> PemFiles.identity(chain, key, kept).inDate(chain));
        return new Credentials(
                        server,
                        Stream.concat(identities.stream(), Stream.of(added)).toList(),
                        trust)
                .checked();
    }

    public Credentials trusting(Path authorities) throws IOException {
        Renewable.Reading<Authorities> reading = () -> PemFiles.authorities(authorities, !server);
        return new Credentials(server, identities, new Renewable<>(reading.read(), reading)).checked();
    }

    public boolean trustsNobody() {
        return server && trust == null;
    }

    /** Reads every file again, and changes nothing unless all are good. */
    public synchronized void reload() throws IOException {
        List<Runnable> renewals = new ArrayList<>();
        for (Renewable<Identity> identity : identities) {
            renewals.add(identity.prepareRenewal());
        }
        if (trust != null) {
            renewals.add(trust.prepareRenewal());
        }
        renewals.forEach(Runnable::run);
    }

    /** A new one after each renewal, so that no session resumes on the strength of what was replaced. */
    public SSLContext context() {
        try {
            return current();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private Credentials checked() throws IOException {
        current();
        return this;
    }

    private SSLContext current() throws IOException {
        List<Identity> presented = identities.stream().map(Renewable::get).toList();
        Authorities trusted = trust != null ? trust.get() : server ? Authorities.NONE : null;
        Built known = built;
        if (known == null || known.trust != trusted || !known.identities.equals(presented)) {
            known = new Built(presented, trusted, newContext(presented, trusted));
            built = known;
        }
        return known.context;
    }

    private static SSLContext newContext(List<Identity> presented, @Nullable Authorities trusted) throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    presented.isEmpty() ? jvmKeys() : new KeyManager[] {new IdentityChooser(presented)},
                    new TrustManager[] {trusted != null ? trusted : Authorities.ofJvm()},
                    null);
            return context;
        } catch (GeneralSecurityException cause) {
            throw new IOException("Cannot set up TLS: " + cause.getMessage(), cause);
        }
    }

    /** The JDK gives the keys of these properties to its default context alone. */
    private static KeyManager @Nullable [] jvmKeys() throws IOException, GeneralSecurityException {
        String property = "javax.net.ssl.keyStore";
        String file = System.getProperty(property, "");
        if (file.isEmpty()) {
            return null;
        }
        String type = System.getProperty(property + "Type", KeyStore.getDefaultType());
        String provider = System.getProperty(property + "Provider", "");
        String given = System.getProperty(property + "Password", "");
        char[] password = given.isEmpty() ? null : given.toCharArray();
        KeyStore store = provider.isEmpty() ? KeyStore.getInstance(type) : KeyStore.getInstance(type, provider);
        try (InputStream bytes = file.equals("NONE") ? null : Files.newInputStream(Path.of(file))) {
            store.load(bytes, password);
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        return factory.getKeyManagers();
    }
}
