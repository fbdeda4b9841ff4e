package io.asyncio.internal.tls;

import java.io.IOException;
import java.net.InetAddress;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Date;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Checks the dates of a peer's certificate, and a server's name, after the handshake. The JDK leaves the name to the trust
 * manager, which may be a user's that skips it, and takes a certificate that is itself trusted whatever its dates.
 */
public final class PeerCheck {
    private static final int IP_ADDRESS = 7;
    private static final Pattern COMMON_NAME = Pattern.compile("(?:^|(?<!\\\\)[,+])CN=([^,+]+)");

    private PeerCheck() {}

    /** Null if the peer is acceptable, or {@code engine} is a client that checks no name. */
    @SuppressWarnings("JavaUtilDate") // What checkValidity takes.
    public static @Nullable Exception objection(SSLEngine engine) {
        boolean client = engine.getUseClientMode();
        if (!(client ? checksName(engine) : engine.getNeedClientAuth() || engine.getWantClientAuth())) {
            return null;
        }
        SSLSession session = engine.getSession();
        try {
            var certificate = (X509Certificate) session.getPeerCertificates()[0];
            // A resumed session was judged when it began.
            certificate.checkValidity(new Date(session.getCreationTime()));
            if (client) {
                checkName(certificate, engine.getPeerHost());
            }
            return null;
        } catch (IOException | CertificateException objection) {
            if (!client && objection instanceof SSLPeerUnverifiedException) {
                // It has no certificate, and the handshake allowed that.
                return null;
            }
            session.invalidate();
            return objection;
        }
    }

    private static boolean checksName(SSLEngine engine) {
        String algorithm = engine.getSSLParameters().getEndpointIdentificationAlgorithm();
        return algorithm != null && !algorithm.isEmpty();
    }

    private static boolean isAddress(String name) {
        return name.matches("[0-9]{1,3}(\\.[0-9]{1,3}){3}") || name.contains(":");
    }

    /** As in OpenSSL, {@code *.com} is too wide. */
    private static boolean covers(String wildcard, String name) {
        return name.indexOf('.') != name.lastIndexOf('.') && wildcard.equalsIgnoreCase(Identity.wildcardFor(name));
    }

    private static void checkName(X509Certificate certificate, String name) throws IOException, CertificateException {
        List<String> listed = Identity.names(certificate, isAddress(name) ? IP_ADDRESS : Identity.DNS_NAME);
        if (listed.isEmpty() && !isAddress(name)) {
            listed = COMMON_NAME
                    .matcher(certificate.getSubjectX500Principal().getName())
                    .results()
                    .map(found -> found.group(1))
                    .limit(1)
                    .toList();
        }
        for (String each : listed) {
            if (isAddress(name)
                    ? isAddress(each) && InetAddress.getByName(each).equals(InetAddress.getByName(name))
                    : each.equalsIgnoreCase(name) || covers(each, name)) {
                return;
            }
        }
        throw new CertificateException("its certificate is for " + listed + ", not for " + name
                + ". Tls.withServerName sets the name to check");
    }
}
