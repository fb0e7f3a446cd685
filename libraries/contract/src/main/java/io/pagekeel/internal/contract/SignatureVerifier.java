package io.pagekeel.internal.contract;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** Opens signed statements. Nothing comes out of here that a trusted key did not sign. */
public final class SignatureVerifier {
  /** For sources that sign nothing. It opens only statements that claim no signature. */
  public static final SignatureVerifier UNSIGNED =
      new SignatureVerifier(() -> new Jwks(List.of()), false);

  private static final Pattern DETACHED_JWS =
      Pattern.compile("([\\w-]{1,512})\\.\\.([\\w-]{85}[AQgw])");

  private final Supplier<Jwks> source;
  private final boolean signed;
  private final Map<String, Ed25519PublicKeyParameters> known = new ConcurrentHashMap<>();

  /** Asks {@code source} again for each key id not yet seen, so a rotation needs no restart. */
  public SignatureVerifier(Supplier<Jwks> source) {
    this(source, true);
  }

  private SignatureVerifier(Supplier<Jwks> source, boolean signed) {
    this.signed = signed;
    this.source = source;
  }

  /** Fails now, rather than at the first statement, if the keys cannot be read. */
  public void check() {
    var unused = source.get();
  }

  public Plan plan(Signed statement) {
    return open(statement, Plan.KIND, Plan.VERSION, Plan.class);
  }

  public Evidence page(Signed statement) {
    return open(statement, Evidence.KIND, Evidence.VERSION, Evidence.class);
  }

  public SignedAnswer answer(Signed statement) {
    return open(statement, SignedAnswer.KIND, SignedAnswer.VERSION, SignedAnswer.class);
  }

  private <T> T open(Signed statement, String kind, int version, Class<T> type) {
    try {
      if (signed ? !holds(statement) : !statement.signature().isEmpty()) {
        throw badSignature();
      }
    } catch (IOException | IllegalArgumentException e) {
      throw badSignature().causedBy(e);
    }
    try {
      JsonNode tree = Json.MAPPER.readTree(statement.text());
      if (kind.equals(tree.path("kind").asText()) && tree.path("version").asInt() == version) {
        return Json.MAPPER.treeToValue(tree, type);
      }
    } catch (IOException e) {
      throw notA(kind, version).causedBy(e);
    }
    throw notA(kind, version);
  }

  private boolean holds(Signed statement) throws IOException {
    Matcher jws = DETACHED_JWS.matcher(statement.signature());
    if (!jws.matches()) {
      return false;
    }
    JsonNode header = Json.MAPPER.readTree(Base64.getUrlDecoder().decode(jws.group(1)));
    if (!header.path("alg").asText().equals("EdDSA")) {
      return false;
    }
    byte[] input = statement.signingInput(jws.group(1));
    byte[] signature = Base64.getUrlDecoder().decode(jws.group(2));
    return known
        .computeIfAbsent(header.path("kid").asText(), this::lookUp)
        .verify(Ed25519.Algorithm.Ed25519, null, input, 0, input.length, signature, 0);
  }

  private Ed25519PublicKeyParameters lookUp(String kid) {
    return new Ed25519PublicKeyParameters(
        source
            .get()
            .ed25519(kid)
            .orElseThrow(
                () ->
                    ErrorCode.UNTRUSTED_KEY.error(
                        "the signing key " + Json.write(kid) + " is not trusted",
                        "Run \"pagekeel keys public\" where the endpoint runs, and save the output"
                            + " as the trust file.")));
  }

  private static PagekeelException badSignature() {
    return ErrorCode.BAD_SIGNATURE.error(
        "the signature does not match what was signed",
        "Find out what altered it on its way from the endpoint.");
  }

  private static PagekeelException notA(String kind, int version) {
    return ErrorCode.BAD_REPLY.error(
        "the signed statement is not a " + kind + " of version " + version,
        "Use a release of Pagekeel that is at least as new as the endpoint's.");
  }
}
