package io.asyncio.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The service that parses PEM, which the JDK cannot. A failure's message says what is wrong with the text. */
public interface PemParser {
    /** Every certificate in {@code text}, in order. */
    List<X509Certificate> certificates(String text) throws IOException, GeneralSecurityException;

    /** Every private key in {@code text}, in order. */
    List<PrivateKey> privateKeys(String text, char @Nullable [] password) throws IOException, GeneralSecurityException;
}
