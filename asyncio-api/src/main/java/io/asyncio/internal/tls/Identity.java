package io.asyncio.internal.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.Collection;
import java.util.List;

/** A certificate, its issuers, and its private key. */
final class Identity {
    static final int DNS_NAME = 2;

    final List<X509Certificate> chain;
    final PrivateKey key;

    Identity(List<X509Certificate> chain, PrivateKey key) {
        this.chain = List.copyOf(chain);
        this.key = key;
    }

    /** Whether the key is the certificate's. The JDK would notice only in each handshake, and on the peer's side. */
    boolean isPair() throws IOException {
        PublicKey certified = chain.get(0).getPublicKey();
        if (key instanceof RSAKey rsa) {
            return certified instanceof RSAKey other && rsa.getModulus().equals(other.getModulus());
        }
        try {
            Signature signature =
                    Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : key.getAlgorithm());
            signature.initSign(key);
            signature.update((byte) 0);
            byte[] signed = signature.sign();
            return verifies(signature, certified, signed);
        } catch (GeneralSecurityException cause) {
            throw new IOException(
                    "This JDK cannot sign with the " + key.getAlgorithm() + " key of "
                            + chain.get(0).getSubjectX500Principal() + ": " + cause.getMessage() + ". "
                            + PemParser.USABLE_KEYS,
                    cause);
        }
    }

    private static boolean verifies(Signature signature, PublicKey certified, byte[] signed) {
        try {
            signature.initVerify(certified);
            signature.update((byte) 0);
            return signature.verify(signed);
        } catch (InvalidKeyException | SignatureException ofAnotherKind) {
            return false;
        }
    }

    /** Returns this, if peers would accept its dates now. */
    Identity inDate(Path chainFile) throws IOException {
        X509Certificate own = chain.get(0);
        try {
            own.checkValidity();
            return this;
        } catch (CertificateException cause) {
            throw new IOException(
                    "The certificate in " + chainFile + " is valid only from " + own.getNotBefore() + " to "
                            + own.getNotAfter(),
                    cause);
        }
    }

    static List<String> names(X509Certificate certificate, int kind) throws CertificateParsingException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names == null
                ? List.of()
                : names.stream()
                        .filter(each -> each.get(0).equals(kind))
                        .map(each -> String.valueOf(each.get(1)))
                        .toList();
    }

    static String wildcardFor(String name) {
        return name.contains(".") ? name.replaceFirst("^[^.]+", "*") : name;
    }

    boolean isIssuedByAnyOf(List<Principal> authorities) {
        return chain.stream().anyMatch(each -> authorities.contains(each.getIssuerX500Principal()));
    }

    boolean hasKeyType(String type) {
        return chain.get(0).getPublicKey().getAlgorithm().equals(type);
    }

    /** Whether the certificate lists {@code name}, which may be a wildcard as it stands. */
    boolean lists(String name) {
        try {
            return names(chain.get(0), DNS_NAME).stream().anyMatch(name::equalsIgnoreCase);
        } catch (CertificateParsingException unreadable) {
            return false;
        }
    }
}
