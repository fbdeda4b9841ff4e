package io.asyncio.netty.internal.provider;

import io.asyncio.internal.tls.PemParser;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.CertificateTrustBlock;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.X509TrustedCertificateBlock;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.jspecify.annotations.Nullable;

/** Parses PEM with Bouncy Castle. It installs no provider, and its results are the JDK's own keys and certificates. */
public final class BouncyCastlePemParser implements PemParser {
    /** For the {@code ServiceLoader}. */
    public BouncyCastlePemParser() {}

    @Override
    public List<Marked> certificates(String text) throws IOException, GeneralSecurityException {
        List<Marked> certificates = new ArrayList<>();
        JcaX509CertificateConverter converter = new JcaX509CertificateConverter();
        for (Object block : blocks(text, "CERTIFICATE")) {
            certificates.add(
                    block instanceof X509TrustedCertificateBlock trusted
                            ? new Marked(
                                    converter.getCertificate(trusted.getCertificateHolder()),
                                    allows(trusted.getTrustBlock(), KeyPurposeId.id_kp_serverAuth),
                                    allows(trusted.getTrustBlock(), KeyPurposeId.id_kp_clientAuth))
                            : new Marked(converter.getCertificate((X509CertificateHolder) block), true, true));
        }
        return certificates;
    }

    /** As in OpenSSL, a list of uses rules out every other. */
    private static boolean allows(@Nullable CertificateTrustBlock marks, KeyPurposeId purpose) {
        Set<ASN1ObjectIdentifier> meant = Set.of(purpose.toOID(), KeyPurposeId.anyExtendedKeyUsage.toOID());
        return marks == null
                || (Collections.disjoint(marks.getProhibitions(), meant)
                        && (marks.getUses().isEmpty() || !Collections.disjoint(marks.getUses(), meant)));
    }

    @Override
    public List<PrivateKey> privateKeys(String text, char @Nullable [] password) throws IOException {
        List<PrivateKey> keys = new ArrayList<>();
        for (Object block : blocks(text, "PRIVATE KEY")) {
            keys.add(convert(
                    block instanceof PrivateKeyInfo pkcs8
                            ? pkcs8
                            : block instanceof PEMKeyPair traditional
                                    ? traditional.getPrivateKeyInfo()
                                    : decrypt(block, password)));
        }
        return keys;
    }

    private static PrivateKey convert(PrivateKeyInfo key) throws IOException {
        try {
            // Left alone it asks for ECDSA, and an app that has installed Bouncy Castle gets a key that TLS refuses.
            return new JcaPEMKeyConverter()
                    .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
                    .getPrivateKey(key);
        } catch (PEMException cause) {
            throw new IOException("this JDK cannot use the key (" + cause.getMessage() + "). " + USABLE_KEYS, cause);
        }
    }

    private static PrivateKeyInfo decrypt(Object block, char @Nullable [] password) throws IOException {
        if (password == null) {
            throw new IOException("it is encrypted, and no password was given");
        }
        BouncyCastleProvider ciphers = new BouncyCastleProvider();
        try {
            if (block instanceof PEMEncryptedKeyPair traditional) {
                return traditional
                        .decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                                .setProvider(ciphers)
                                .build(password))
                        .getPrivateKeyInfo();
            }
            return ((PKCS8EncryptedPrivateKeyInfo) block)
                    .decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                            .setProvider(ciphers)
                            // It refuses an empty password. HMAC pads its key with zeros, so this is the same one.
                            .build(password.length == 0 ? new char[1] : password));
        } catch (IOException | PKCSException | RuntimeException cause) {
            throw new IOException("the password is wrong", cause);
        }
    }

    /** The blocks whose label ends in {@code kind}. A file may hold others, such as parameters, which are not parsed. */
    private static List<Object> blocks(String text, String kind) throws IOException {
        // The parser would silently skip a block whose first line is indented, or follows a mark or another's end.
        List<String> lines = text.replace("\uFEFF", "")
                .replaceAll("-----END [A-Z0-9 ]+-----(?=.)", "$0\n")
                .lines()
                .map(String::strip)
                .toList();
        List<Object> blocks = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(String.join("\n", lines))) {
            @Override
            public @Nullable PemObject readPemObject() throws IOException {
                PemObject next = super.readPemObject();
                while (next != null && !next.getType().endsWith(kind)) {
                    next = super.readPemObject();
                }
                return next;
            }
        }) {
            for (Object block; (block = parser.readObject()) != null; ) {
                blocks.add(block);
            }
        } catch (IOException | RuntimeException cause) {
            throw new IOException("its PEM is damaged or of an unknown kind (" + cause.getMessage() + ")", cause);
        }
        long ends = lines.stream()
                .filter(line -> line.matches("-+END .*" + kind + "-*"))
                .count();
        if (ends > blocks.size()) {
            throw new IOException("its PEM is damaged: " + ends + " blocks end, but only " + blocks.size()
                    + " begin with -----BEGIN on a line of its own");
        }
        return blocks;
    }
}
