package io.asyncio.netty.tls;

import io.asyncio.net.Tls;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A key and its certificate chain, made when the tests run. */
record Certified(KeyPair keys, List<X509Certificate> chain) {
    static final char[] PASSWORD = "secret".toCharArray();

    private static final AtomicLong SERIALS = new AtomicLong();

    static Certified authority(String name) {
        return make("EC", name, null, List.of());
    }

    static Certified expiredAuthority(String name) {
        return make("EC", name, null, List.of(), Duration.ofHours(-1));
    }

    Certified intermediate(String name) {
        return make("EC", name, this, List.of());
    }

    Certified issue(String keyType, String... names) {
        return make(keyType, names[0], this, List.of(names));
    }

    Certified issueExpired(String name) {
        return make("EC", name, this, List.of(name), Duration.ofHours(-1));
    }

    private static Certified make(String keyType, String commonName, Certified issuer, List<String> names) {
        return make(keyType, commonName, issuer, names, Duration.ofDays(1));
    }

    private static Certified make(
            String keyType, String commonName, Certified issuer, List<String> names, Duration left) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(keyType);
            generator.initialize(Map.of("EC", 256, "RSA", 2048, "Ed25519", 255).get(keyType));
            KeyPair keys = generator.generateKeyPair();
            X500Name subject = new X500Name("CN=" + commonName);
            var builder = new JcaX509v3CertificateBuilder(
                    issuer == null ? subject : new X500Name(issuer.subject()),
                    BigInteger.valueOf(SERIALS.incrementAndGet()),
                    Date.from(Instant.now().minus(Duration.ofDays(1))),
                    Date.from(Instant.now().plus(left)),
                    subject,
                    keys.getPublic());
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(names.isEmpty()));
            if (!names.isEmpty()) {
                GeneralName[] listed = names.stream()
                        .map(name -> new GeneralName(
                                IPAddress.isValid(name) ? GeneralName.iPAddress : GeneralName.dNSName, name))
                        .toArray(GeneralName[]::new);
                builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(listed));
            }
            var signer = new JcaContentSignerBuilder("SHA256withECDSA")
                    .build((issuer == null ? keys : issuer.keys).getPrivate());
            List<X509Certificate> chain = new ArrayList<>();
            chain.add(new JcaX509CertificateConverter().getCertificate(builder.build(signer)));
            if (issuer != null) {
                chain.addAll(issuer.chain);
            }
            return new Certified(keys, chain);
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new AssertionError(e);
        }
    }

    String subject() {
        return chain.get(0).getSubjectX500Principal().getName();
    }

    String chainPem() throws IOException {
        return pem(chain.toArray());
    }

    String keyPem() throws IOException {
        return pem(new JcaPKCS8Generator(keys.getPrivate(), null).generate());
    }

    Path chainFile() throws IOException {
        return file(chainPem());
    }

    Path keyFile() throws IOException {
        return file(keyPem());
    }

    Tls server() {
        try {
            return Tls.server(chainFile(), keyFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Tls trustingClient() {
        try {
            return Tls.client().withTrust(chainFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** With this key, and its root as a trusted entry. */
    KeyStore store() throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("root", chain.get(chain.size() - 1));
        store.setKeyEntry("own", keys.getPrivate(), PASSWORD, chain.toArray(X509Certificate[]::new));
        return store;
    }

    /** A context made with the JDK alone, which presents this certificate and trusts its root. */
    SSLContext context() throws Exception {
        KeyStore store = store();
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        KeyManagerFactory own = KeyManagerFactory.getInstance("SunX509");
        own.init(store, PASSWORD);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    static String pem(Object... objects) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            for (Object object : objects) {
                writer.writeObject(object);
            }
        }
        return text.toString();
    }

    static Path file(String content) throws IOException {
        Path file = Files.createTempFile("asyncio", ".pem");
        file.toFile().deleteOnExit();
        return Files.writeString(file, content);
    }
}
