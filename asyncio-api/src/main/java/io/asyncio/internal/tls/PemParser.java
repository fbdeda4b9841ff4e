package io.asyncio.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The service that parses PEM, which the JDK cannot. A failure's message says what is wrong with the text. */
public interface PemParser {
    /** For the message about a key that the JDK cannot use. */
    String USABLE_KEYS = "It takes RSA, EdDSA, and EC on P-256, P-384 or P-521. An EC key that spells out its curve is"
            + " converted by: openssl ec -param_enc named_curve";

    /** A certificate, and whether the marks of OpenSSL's {@code TRUSTED CERTIFICATE} let it vouch for each side. */
    record Marked(X509Certificate certificate, boolean forServers, boolean forClients) {}

    /** Every certificate in {@code text}, in order. */
    List<Marked> certificates(String text) throws IOException, GeneralSecurityException;

    /** Every private key in {@code text}, in order. */
    List<PrivateKey> privateKeys(String text, char @Nullable [] password) throws IOException, GeneralSecurityException;
}
