package io.asyncio.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.Collection;
import java.util.List;

/** A certificate, its issuers, and its private key. */
public final class Identity {
    private static final int DNS_NAME = 2;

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
                            + chain.get(0).getSubjectX500Principal() + ": " + cause.getMessage(),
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

    boolean isIssuedByAnyOf(List<Principal> authorities) {
        return chain.stream().anyMatch(each -> authorities.contains(each.getIssuerX500Principal()));
    }

    boolean hasKeyType(String type) {
        return chain.get(0).getPublicKey().getAlgorithm().equals(type);
    }

    /** Whether the certificate lists {@code name}, which may be a wildcard as it stands. */
    boolean lists(String name) {
        try {
            Collection<List<?>> names = chain.get(0).getSubjectAlternativeNames();
            return names != null
                    && names.stream()
                            .anyMatch(each ->
                                    each.get(0).equals(DNS_NAME) && name.equalsIgnoreCase(String.valueOf(each.get(1))));
        } catch (CertificateParsingException unreadable) {
            return false;
        }
    }
}
