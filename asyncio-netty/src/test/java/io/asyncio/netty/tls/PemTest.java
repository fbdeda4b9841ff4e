package io.asyncio.netty.tls;

import static io.asyncio.netty.tls.Certified.file;
import static io.asyncio.netty.tls.Certified.pem;
import static io.asyncio.netty.tls.TlsKit.AUTHORITY;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.LOCALHOST;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.ask;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.echoServer;
import static io.asyncio.netty.tls.TlsKit.open;
import static io.asyncio.netty.tls.TlsKit.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.net.Tls;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.MiscPEMGenerator;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class PemTest {
    private static final char[] PASSWORD = "sesame".toCharArray();
    private static final BouncyCastleProvider CIPHERS = new BouncyCastleProvider();
    private static final Map<String, Certified> BY_TYPE = Map.of(
            "EC",
            LOCALHOST,
            "RSA",
            AUTHORITY.issue("RSA", "localhost"),
            "Ed25519",
            AUTHORITY.issue("Ed25519", "localhost"));

    enum Form {
        PKCS8,
        PKCS8_ENCRYPTED,
        TRADITIONAL,
        TRADITIONAL_ENCRYPTED;

        Path of(Certified certified) throws Exception {
            PrivateKeyInfo key = withCurve(
                    PrivateKeyInfo.getInstance(certified.keys().getPrivate().getEncoded()));
            return file(pem(
                    switch (this) {
                        case PKCS8 -> new PKCS8Generator(key, null).generate();
                        case PKCS8_ENCRYPTED ->
                            new PKCS8Generator(
                                            key,
                                            new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                                                    .setProvider(CIPHERS)
                                                    .setPassword(PASSWORD)
                                                    .build())
                                    .generate();
                        case TRADITIONAL -> new MiscPEMGenerator(key).generate();
                        case TRADITIONAL_ENCRYPTED ->
                            new MiscPEMGenerator(
                                            key,
                                            new JcePEMEncryptorBuilder("AES-128-CBC")
                                                    .setProvider(CIPHERS)
                                                    .build(PASSWORD))
                                    .generate();
                    }));
        }

        /** OpenSSL names the curve inside the key, where the traditional form needs it. The JDK does not. */
        private static PrivateKeyInfo withCurve(PrivateKeyInfo key) throws IOException {
            AlgorithmIdentifier algorithm = key.getPrivateKeyAlgorithm();
            if (!(algorithm.getParameters() instanceof ASN1ObjectIdentifier curve)) {
                return key;
            }
            return new PrivateKeyInfo(
                    algorithm,
                    new ECPrivateKey(
                            256, ECPrivateKey.getInstance(key.parsePrivateKey()).getKey(), curve));
        }
    }

    private static void assertTalks(Tls server, Tls client) throws Exception {
        run(() -> assertEquals("hello", ask(open(echoServer(server), client), "hello")));
    }

    @ParameterizedTest
    @CsvSource({
        "EC, PKCS8", "EC, PKCS8_ENCRYPTED", "EC, TRADITIONAL", "EC, TRADITIONAL_ENCRYPTED",
        "RSA, PKCS8", "RSA, PKCS8_ENCRYPTED", "RSA, TRADITIONAL", "RSA, TRADITIONAL_ENCRYPTED",
        "Ed25519, PKCS8"
    })
    void aKeyLoadsInEachOfItsForms(String type, Form form) throws Exception {
        Certified certified = BY_TYPE.get(type);
        assertTalks(Tls.server(certified.chainFile(), form.of(certified), PASSWORD), CLIENT);
    }

    @Test
    void theWholeChainIsPresented() throws Exception {
        assertTalks(
                AUTHORITY.intermediate("Intermediate").issue("EC", "localhost").server(), CLIENT);
    }

    @Test
    void filesLoadAsEditorsAndToolsLeaveThem() throws Exception {
        String parameters = "-----BEGIN DH PARAMETERS-----\nAAAA\n-----END DH PARAMETERS-----\n";
        List<UnaryOperator<String>> changes = List.of(
                text -> text.replace("\n", "\r\n"),
                text -> "\uFEFF" + text,
                text -> "Bag Attributes\n    friendlyName: café\n\n" + text + "\n\nthe end",
                text -> text.indent(4),
                text -> parameters + text,
                String::strip);
        for (UnaryOperator<String> change : changes) {
            assertTalks(
                    Tls.server(file(change.apply(LOCALHOST.chainPem())), file(change.apply(LOCALHOST.keyPem()))),
                    Tls.client().withTrust(file(change.apply(AUTHORITY.chainPem()))));
        }
    }

    @Test
    void oneFileMayHoldBothKeyAndChain() throws Exception {
        Path both = file(LOCALHOST.keyPem() + LOCALHOST.chainPem());
        assertTalks(Tls.server(both, both), CLIENT);
    }

    @Test
    void everyAuthorityInABundleIsTrusted() throws Exception {
        Certified second = Certified.authority("Second");
        Tls client = Tls.client().withTrust(file(AUTHORITY.chainPem() + second.chainPem()));
        assertTalks(SERVER, client);
        assertTalks(second.issue("EC", "localhost").server(), client);
    }

    @Test
    void blocksThatWereJoinedWithoutANewlineAllLoad() throws Exception {
        assertTalks(
                SERVER,
                CLIENT.withTrust(file(Certified.authority("First").chainPem().strip() + AUTHORITY.chainPem())));
        Path both = file(LOCALHOST.chainPem().strip() + LOCALHOST.keyPem());
        assertTalks(Tls.server(both, both), CLIENT);
    }

    @Test
    void aBlockWhoseFirstLineIsSpoiltIsNotSkipped() throws Exception {
        Path spoilt = file(AUTHORITY.chainPem() + AUTHORITY.chainPem().substring(1));
        assertMentions(assertThrows(IOException.class, () -> CLIENT.withTrust(spoilt)), spoilt, "damaged");
    }

    @Test
    void anotherFormatIsNamedWithTheCommandThatConvertsIt() throws Exception {
        Path chain = LOCALHOST.chainFile();
        Path key = LOCALHOST.keyFile();
        Path other = file("");
        Files.write(other, LOCALHOST.chain().get(0).getEncoded());
        assertMentions(refusal(other, key, null), other, "openssl x509 -inform DER");
        Files.write(other, LOCALHOST.keys().getPrivate().getEncoded());
        assertMentions(refusal(chain, other, null), other, "openssl pkey -inform DER");
        Files.writeString(other, LOCALHOST.chainPem(), java.nio.charset.StandardCharsets.UTF_16);
        assertMentions(refusal(other, key, null), other, "UTF-16");
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("own", LOCALHOST.chain().get(0));
        try (OutputStream bytes = Files.newOutputStream(other)) {
            store.store(bytes, PASSWORD);
        }
        assertMentions(refusal(other, other, null), other, "openssl pkcs12");
    }

    @Test
    void anEcKeyWorksInAnAppThatHasInstalledBouncyCastle() throws Exception {
        java.security.Security.addProvider(CIPHERS);
        try {
            assertTalks(LOCALHOST.server(), CLIENT);
        } finally {
            java.security.Security.removeProvider(CIPHERS.getName());
        }
    }

    private static IOException refusal(Path chain, Path key, String password) {
        return assertThrows(
                IOException.class, () -> Tls.server(chain, key, password == null ? null : password.toCharArray()));
    }

    @Test
    void aKeyMayHaveAnEmptyPassword() throws Exception {
        // Bouncy Castle refuses to encrypt with one. To HMAC, a lone zero is the same key.
        var cipher = new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                .setProvider(CIPHERS)
                .setPassword(new char[1])
                .build();
        var plain = PrivateKeyInfo.getInstance(LOCALHOST.keys().getPrivate().getEncoded());
        Path key = file(pem(new PKCS8Generator(plain, cipher).generate()));
        assertTalks(Tls.server(LOCALHOST.chainFile(), key, new char[0]), CLIENT);
    }

    @ParameterizedTest
    @EnumSource(names = {"PKCS8_ENCRYPTED", "TRADITIONAL_ENCRYPTED"})
    void aWrongOrMissingPasswordIsNamedAsSuch(Form form) throws Exception {
        Path key = form.of(LOCALHOST);
        assertMentions(refusal(LOCALHOST.chainFile(), key, "barley"), key, "password is wrong");
        assertMentions(refusal(LOCALHOST.chainFile(), key, null), key, "no password");
    }

    @ParameterizedTest
    @CsvSource({"EC, EC", "RSA, RSA", "RSA, EC", "EC, RSA", "Ed25519, Ed25519", "EC, Ed25519"})
    void anotherCertificatesKeyIsRefused(String certificateType, String keyType) throws Exception {
        Path chain = BY_TYPE.get(certificateType).chainFile();
        Path key = AUTHORITY.issue(keyType, "localhost").keyFile();
        assertMentions(refusal(chain, key, null), chain, key, "does not match", "CN=localhost");
    }

    @Test
    void aFileThatIsMissingEmptyDamagedOrSwappedIsNamed(@TempDir Path directory) throws Exception {
        Path chain = LOCALHOST.chainFile();
        Path key = LOCALHOST.keyFile();
        Path missing = directory.resolve("missing.pem");
        Path cut = file(LOCALHOST.chainPem().substring(0, 200));
        assertMentions(refusal(missing, key, null), missing, "no such file");
        assertMentions(refusal(chain, missing, null), missing, "private key", "no such file");
        assertMentions(refusal(directory, key, null), directory);
        assertMentions(refusal(key, chain, null), key, "BEGIN CERTIFICATE");
        assertMentions(refusal(chain, file(""), null), "BEGIN PRIVATE KEY");
        assertMentions(refusal(cut, key, null), cut, "damaged");
        assertMentions(assertThrows(IOException.class, () -> CLIENT.withTrust(key)), key, "certificate");
    }
}
