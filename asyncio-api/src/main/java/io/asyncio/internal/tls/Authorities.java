package io.asyncio.internal.tls;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Judges a peer with the JDK's trust manager, and gives that only the authorities which are in date at that moment. The
 * JDK itself never looks at the dates of a certificate that it trusts.
 */
final class Authorities extends X509ExtendedTrustManager {
    static final Authorities NONE = new Authorities(List.of(), List.of());

    private final List<X509Certificate> trusted;
    private final List<X509Certificate> rejected;
    private volatile @Nullable InDate cached;

    private record InDate(List<X509Certificate> authorities, X509ExtendedTrustManager jdk) {}

    private interface Check {
        void with(X509ExtendedTrustManager jdk) throws CertificateException;
    }

    Authorities(List<X509Certificate> trusted, List<X509Certificate> rejected) {
        this.trusted = trusted;
        this.rejected = rejected;
    }

    /** Those of the JVM's trust store. */
    static Authorities ofJvm() throws GeneralSecurityException {
        return new Authorities(List.of(managerOf((KeyStore) null).getAcceptedIssuers()), List.of());
    }

    private static X509ExtendedTrustManager managerOf(@Nullable KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    }

    private void judge(X509Certificate[] chain, Check check) throws CertificateException {
        for (X509Certificate each : chain) {
            if (rejected.contains(each)) {
                throw new CertificateException(
                        "the file of authorities marks " + each.getSubjectX500Principal() + " as rejected");
            }
        }
        List<X509Certificate> inDate =
                trusted.stream().filter(Authorities::isInDate).toList();
        try {
            if (inDate.isEmpty()) {
                throw new CertificateException("there is no trusted authority that is in date");
            }
            check.with(managerOf(inDate));
        } catch (CertificateException refused) {
            // The dates of an authority that was left out explain more than the path that was not found.
            var issuer = chain[chain.length - 1].getIssuerX500Principal();
            if (inDate.stream().noneMatch(each -> each.getSubjectX500Principal().equals(issuer))) {
                for (X509Certificate each : trusted) {
                    if (each.getSubjectX500Principal().equals(issuer) || each.equals(chain[0])) {
                        each.checkValidity();
                    }
                }
            }
            throw refused;
        }
    }

    private static boolean isInDate(X509Certificate certificate) {
        try {
            certificate.checkValidity();
            return true;
        } catch (CertificateException outOfDate) {
            return false;
        }
    }

    private X509ExtendedTrustManager managerOf(List<X509Certificate> inDate) throws CertificateException {
        InDate known = cached;
        if (known != null && known.authorities.equals(inDate)) {
            return known.jdk;
        }
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (X509Certificate authority : inDate) {
                store.setCertificateEntry(Integer.toString(store.size()), authority);
            }
            X509ExtendedTrustManager jdk = managerOf(store);
            cached = new InDate(inDate, jdk);
            return jdk;
        } catch (IOException | GeneralSecurityException cause) {
            throw new CertificateException("Cannot set up the trusted authorities: " + cause.getMessage(), cause);
        }
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return trusted.toArray(X509Certificate[]::new);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        judge(chain, jdk -> jdk.checkServerTrusted(chain, authType, engine));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        judge(chain, jdk -> jdk.checkServerTrusted(chain, authType, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        judge(chain, jdk -> jdk.checkServerTrusted(chain, authType));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        judge(chain, jdk -> jdk.checkClientTrusted(chain, authType, engine));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        judge(chain, jdk -> jdk.checkClientTrusted(chain, authType, socket));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        judge(chain, jdk -> jdk.checkClientTrusted(chain, authType));
    }
}
