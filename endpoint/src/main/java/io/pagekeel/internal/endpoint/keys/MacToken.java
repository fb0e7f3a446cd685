package io.pagekeel.internal.endpoint.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;

/**
 * JSON that a caller holds and cannot alter. It travels as {@code version.keyId.payload.mac}. Each
 * kind of token has a version of its own, so that none can pass for another.
 *
 * @param payload the JSON in base64url
 */
public record MacToken(String keyId, String payload) {

  public static String write(KeyRing keys, String version, Object content) {
    String keyId = keys.currentId();
    String payload = Digests.base64Url(Json.write(content).getBytes(UTF_8));
    String body = String.join(".", version, keyId, payload);
    return body + "." + keys.mac(keyId, body).orElseThrow();
  }

  /** Empty unless an endpoint with these keys has written it, with this version. */
  public static Optional<MacToken> authenticate(KeyRing keys, String version, String text) {
    String[] parts = text.split("\\.", 5);
    if (parts.length != 4 || !parts[0].equals(version)) {
      return Optional.empty();
    }
    String keyId = parts[1];
    String payload = parts[2];
    String mac = parts[3];
    return keys.isMac(mac, keyId, String.join(".", version, keyId, payload))
        ? Optional.of(new MacToken(keyId, payload))
        : Optional.empty();
  }

  public <T> T content(Class<T> type) {
    try {
      return Json.MAPPER.readValue(Base64.getUrlDecoder().decode(payload), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
