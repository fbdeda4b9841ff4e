package io.asyncio.internal.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Picks a certificate by the name that the client asks for, and only then by its key's type. The JDK's own key managers
 * put the type first, and so may present a certificate for another name. An alias is an index.
 */
final class IdentityChooser extends X509ExtendedKeyManager {
    private final List<Identity> identities;

    IdentityChooser(List<Identity> identities) {
        this.identities = identities;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
        return firstOfType(suitedTo(engine), keyType);
    }

    private List<Identity> suitedTo(SSLEngine engine) {
        if (engine.getHandshakeSession() instanceof ExtendedSSLSession session
                && !session.getRequestedServerNames().isEmpty()
                && session.getRequestedServerNames().get(0) instanceof SNIHostName requested) {
            String name = requested.getAsciiName();
            for (String listed : List.of(name, Identity.wildcardFor(name))) {
                List<Identity> suited =
                        identities.stream().filter(each -> each.lists(listed)).toList();
                if (!suited.isEmpty()) {
                    return suited;
                }
            }
        }
        return identities.stream().limit(1).toList();
    }

    @Override
    public @Nullable String chooseEngineClientAlias(
            String[] keyTypes, Principal @Nullable [] issuers, SSLEngine engine) {
        List<Principal> named = issuers == null ? List.of() : List.of(issuers);
        String accepted = firstOfType(
                identities.stream().filter(each -> each.isIssuedByAnyOf(named)).toList(), keyTypes);
        // The server's list is only a hint, and a refusal says more than a missing certificate does.
        return accepted != null ? accepted : firstOfType(identities, keyTypes);
    }

    private @Nullable String firstOfType(List<Identity> candidates, String... keyTypes) {
        return candidates.stream()
                .filter(each -> Arrays.stream(keyTypes).anyMatch(each::hasKeyType))
                .findFirst()
                .map(chosen -> Integer.toString(identities.indexOf(chosen)))
                .orElse(null);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return identities.get(Integer.parseInt(alias)).chain.toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return identities.get(Integer.parseInt(alias)).key;
    }

    // The rest serves SSLSockets, which nobody can make from a context that stays inside Tls.

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }
}
