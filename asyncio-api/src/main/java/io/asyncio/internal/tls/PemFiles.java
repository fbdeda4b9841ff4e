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
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Reads certificates and keys. Every failure names the file. */
public final class PemFiles {
    private PemFiles() {}

    private interface Parsing<T> {
        List<T> parse(PemParser parser, String text) throws IOException, GeneralSecurityException;
    }

    /** One certificate or more. */
    public static List<X509Certificate> certificates(Path file) throws IOException {
        return read("certificate", file, PemParser::certificates);
    }

    public static Identity identity(Path chainFile, Path keyFile, char @Nullable [] password) throws IOException {
        List<X509Certificate> chain = certificates(chainFile);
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
        PemParser parser = ServiceLoader.load(PemParser.class, PemParser.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new UnsupportedOperationException(
                        "Cannot read " + file + ": PEM files need the dependency io.asyncio:asyncio-netty"));
        String failed = "Cannot read a " + what + " from " + file + ": ";
        List<T> found;
        try {
            found = parsing.parse(parser, new String(Files.readAllBytes(file), UTF_8));
        } catch (NoSuchFileException missing) {
            throw new IOException(failed + "there is no such file", missing);
        } catch (AccessDeniedException denied) {
            throw new IOException(failed + "permission denied", denied);
        } catch (IOException | GeneralSecurityException cause) {
            throw new IOException(failed + cause.getMessage(), cause);
        }
        if (found.isEmpty()) {
            throw new IOException(failed + "it has none. It must be PEM text in ASCII or UTF-8, with a line such as"
                    + " -----BEGIN " + what.toUpperCase(Locale.ROOT) + "-----");
        }
        return found;
    }
}
