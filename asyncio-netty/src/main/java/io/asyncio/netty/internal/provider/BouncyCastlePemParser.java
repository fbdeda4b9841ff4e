package io.asyncio.netty.internal.provider;

import io.asyncio.internal.tls.PemParser;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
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
    public List<X509Certificate> certificates(String text) throws IOException, GeneralSecurityException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Object block : blocks(text, "CERTIFICATE")) {
            certificates.add(new JcaX509CertificateConverter()
                    .getCertificate(
                            block instanceof X509TrustedCertificateBlock trusted
                                    ? trusted.getCertificateHolder()
                                    : (X509CertificateHolder) block));
        }
        return certificates;
    }

    @Override
    public List<PrivateKey> privateKeys(String text, char @Nullable [] password) throws IOException {
        List<PrivateKey> keys = new ArrayList<>();
        for (Object block : blocks(text, "PRIVATE KEY")) {
            keys.add(new JcaPEMKeyConverter()
                    .getPrivateKey(
                            block instanceof PrivateKeyInfo pkcs8
                                    ? pkcs8
                                    : block instanceof PEMKeyPair traditional
                                            ? traditional.getPrivateKeyInfo()
                                            : decrypt(block, password)));
        }
        return keys;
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
                            .build(password));
        } catch (IOException | PKCSException | RuntimeException cause) {
            throw new IOException("the password is wrong", cause);
        }
    }

    /** The blocks whose label ends in {@code kind}. A file may hold others, such as parameters, which are not parsed. */
    private static List<Object> blocks(String text, String kind) throws IOException {
        // The parser would silently skip a block whose first line is indented or follows a byte-order mark.
        String plain = text.replace("\uFEFF", "").lines().map(String::strip).collect(Collectors.joining("\n"));
        List<Object> blocks = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(plain)) {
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
        return blocks;
    }
}
