package io.asyncio.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Names what a file is when it is not the PEM that was asked for, with the command that converts it. */
final class OtherFormats {
    private OtherFormats() {}

    /** Null if {@code content} is in no format that we know of. */
    static @Nullable String describe(Path file, byte[] content, boolean keyWanted) {
        String start = HexFormat.of().formatHex(content, 0, Math.min(content.length, 8));
        String text = new String(content, UTF_8);
        // An ASN.1 sequence and its length. In PKCS#12, the version 3 comes next.
        String sequence = "30([0-7].|80|81..|82....|83......)";
        if (start.matches(sequence + "020103.*")) {
            return convert("a PKCS#12 key store", "openssl pkcs12 -in " + file + " -nodes -out converted.pem");
        } else if (start.startsWith("feedfeed")) {
            return "it is a JKS key store, not PEM. Load it into an SSLContext, and give that to Tls.server or Tls.client";
        } else if (start.matches(sequence + "(30|0201).*")) {
            return convert(
                    "in binary DER",
                    "openssl " + (keyWanted ? "pkey" : "x509") + " -inform DER -in " + file + " -out converted.pem");
        } else if (start.matches("(fffe|feff|2d00|002d).*")) {
            return "it is text in UTF-16. Save it as ASCII or UTF-8";
        } else if (text.contains("BEGIN PKCS7")) {
            return convert("a PKCS#7 bundle", "openssl pkcs7 -print_certs -in " + file + " -out converted.pem");
        } else if (text.contains("BEGIN OPENSSH PRIVATE KEY")) {
            return convert("an OpenSSH key", "ssh-keygen -p -m PKCS8 -f " + file);
        }
        return null;
    }

    private static String convert(String format, String command) {
        return "it is " + format + ". Convert it with: " + command;
    }
}
