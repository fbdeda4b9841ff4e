package io.asyncio.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads certificates and keys. Every failure names the file. */
final class PemFiles {
    private PemFiles() {}

    private interface Parsing<T> {
        List<T> parse(PemParser parser, String text) throws IOException, GeneralSecurityException;
    }

    /** Those in {@code file} that may vouch for servers, or else for clients. */
    static Authorities authorities(Path file, boolean ofServers) throws IOException {
        List<PemParser.Marked> all = read("certificate", file, PemParser::certificates);
        List<X509Certificate> rejected =
                unmarked(all.stream().filter(each -> !(ofServers ? each.forServers() : each.forClients())));
        List<X509Certificate> trusted = unmarked(all.stream().filter(each -> !rejected.contains(each.certificate())));
        if (trusted.isEmpty()) {
            throw new IOException("Cannot trust the authorities in " + file + ": each is marked as rejected for "
                    + (ofServers ? "servers" : "clients") + ". To drop a mark: openssl x509 -clrtrust -clrreject");
        }
        return new Authorities(trusted, rejected);
    }

    private static List<X509Certificate> unmarked(Stream<PemParser.Marked> marked) {
        return marked.map(PemParser.Marked::certificate).toList();
    }

    static Identity identity(Path chainFile, Path keyFile, char @Nullable [] password) throws IOException {
        List<X509Certificate> chain = unmarked(read("certificate", chainFile, PemParser::certificates).stream());
        for (PrivateKey key : read("private key", keyFile, (parser, text) -> parser.privateKeys(text, password))) {
            Identity identity = new Identity(chain, key);
            if (identity.isPair()) {
                return identity;
            }
        }
        throw new IOException("The private key in " + keyFile + " does not match the certificate of "
                + chain.get(0).getSubjectX500Principal() + " in " + chainFile
                + ". That file must begin with the key's own certificate, and its issuers follow");
    }

    private static <T> List<T> read(String what, Path file, Parsing<T> parsing) throws IOException {
        String failed = "Cannot read a " + what + " from " + file + ": ";
        byte[] content = {};
        Exception damage = null;
        try {
            content = Files.readAllBytes(file);
            List<T> found = parsing.parse(parser(failed), new String(content, UTF_8));
            if (!found.isEmpty()) {
                return found;
            }
        } catch (NoSuchFileException missing) {
            throw new IOException(failed + "there is no such file", missing);
        } catch (AccessDeniedException denied) {
            throw new IOException(failed + "permission denied", denied);
        } catch (IOException | GeneralSecurityException cause) {
            damage = cause;
        } catch (NoClassDefFoundError | ServiceConfigurationError missing) {
            throw new UnsupportedOperationException(
                    failed + "PEM files need the dependency org.bouncycastle:bcpkix-jdk18on, and on the module path"
                            + " the line 'requires org.bouncycastle.pkix;' in your module",
                    missing);
        }
        String reason = OtherFormats.describe(file, content, what.endsWith("key"));
        if (reason == null) {
            reason = damage != null
                    ? damage.getMessage()
                    : "it has none. It must be PEM text in ASCII or UTF-8, with a line such as -----BEGIN "
                            + what.toUpperCase(Locale.ROOT) + "-----";
        }
        throw new IOException(failed + reason, damage);
    }

    private static PemParser parser(String failed) {
        return ServiceLoader.load(PemParser.class, PemParser.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new UnsupportedOperationException(
                        failed + "PEM files need the dependency io.asyncio:asyncio-netty"));
    }
}
