package io.asyncio.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * What one side presents, and whom it trusts.
 *
 * @param trusted null for the JVM's own authorities
 */
public record Credentials(
        List<Identity> identities, @Nullable List<X509Certificate> trusted) {
    public static final Credentials OF_CLIENT = new Credentials(List.of(), null);

    /** A server trusts nobody by default: a certificate from any public authority says nothing about a client. */
    public static final Credentials OF_SERVER = new Credentials(List.of(), List.of());

    public Credentials with(Identity identity) {
        return new Credentials(
                Stream.concat(identities.stream(), Stream.of(identity)).toList(), trusted);
    }

    public Credentials trusting(List<X509Certificate> authorities) {
        return new Credentials(identities, authorities);
    }

    public boolean trustsNobody() {
        return trusted != null && trusted.isEmpty();
    }

    public SSLContext newContext() throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {new IdentityChooser(identities)}, trustManagers(), null);
            return context;
        } catch (GeneralSecurityException cause) {
            throw new IOException("Cannot set up TLS: " + cause.getMessage(), cause);
        }
    }

    private TrustManager @Nullable [] trustManagers() throws IOException, GeneralSecurityException {
        if (trusted == null) {
            return null;
        }
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (X509Certificate authority : trusted) {
            store.setCertificateEntry(Integer.toString(store.size()), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }
}
