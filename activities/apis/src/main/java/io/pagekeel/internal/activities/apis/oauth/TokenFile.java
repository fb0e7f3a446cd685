package io.pagekeel.internal.activities.apis.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Store;
import io.pagekeel.internal.web.RefreshTokens;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The file with a grant's present tokens. Its name and its key come from the grant's first refresh
 * token, so only who has the configuration can read it.
 */
final class TokenFile {
  private static final int VERSION = 1;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Store store;
  private final String firstRefreshToken;
  private final String name;

  /**
   * What the file holds.
   *
   * @param refresh the refresh token to use next
   * @param purpose a digest of what {@code tokens} were asked for
   * @param claimedUntil until when a process is using {@code refresh}, in milliseconds since 1970
   */
  record State(
      String refresh, RefreshTokens.@Nullable Tokens tokens, String purpose, long claimedUntil) {
    State withClaim(long until) {
      return new State(refresh, tokens, purpose, until);
    }

    @Override
    public String toString() {
      return "(tokens)";
    }
  }

  /** A state, and the file's version. That is null while there is no file. */
  record Seen(State state, @Nullable String version) {}

  private record Envelope(int version, String nonce, String ciphertext) {}

  TokenFile(Store store, String firstRefreshToken) {
    this.store = store;
    this.firstRefreshToken = firstRefreshToken;
    this.name = Digests.id("name of a token file", firstRefreshToken) + ".json";
  }

  Seen read() throws IOException {
    Optional<Blob> found = store.get(name);
    if (found.isEmpty()) {
      return new Seen(new State(firstRefreshToken, null, "", 0), null);
    }
    try (Blob blob = found.get()) {
      return new Seen(decrypt(blob.read(0).readAllBytes()), blob.version());
    }
  }

  /** Returns false if another process has written it since it was seen. */
  boolean write(Seen before, State state) throws IOException {
    Content content = Content.json(encrypt(state));
    if (before.version() != null) {
      return store.replace(name, before.version(), content);
    }
    store.check();
    return store.create(name, content);
  }

  private Envelope encrypt(State state) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] ciphertext =
          cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(Json.write(state).getBytes(UTF_8));
      return new Envelope(VERSION, Digests.base64Url(nonce), Digests.base64Url(ciphertext));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has AES-GCM", e);
    }
  }

  private State decrypt(byte[] bytes) {
    try {
      Envelope envelope = Json.MAPPER.readValue(bytes, Envelope.class);
      if (envelope.version() > VERSION) {
        throw ErrorCode.STORAGE_ERROR.error(
            "a later release has written the tokens in " + this, "Upgrade this worker.");
      }
      Base64.Decoder base64 = Base64.getUrlDecoder();
      byte[] plain =
          cipher(Cipher.DECRYPT_MODE, base64.decode(envelope.nonce()))
              .doFinal(base64.decode(envelope.ciphertext()));
      return Json.MAPPER.readValue(plain, State.class);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      // Its message may quote a token, so it is not kept as the cause.
      throw ErrorCode.STORAGE_ERROR.error(
          "the tokens in " + this + " are damaged",
          "Authorize the client again, and put the new refresh token under \"oauth\".");
    }
  }

  private Cipher cipher(int mode, byte[] nonce) throws GeneralSecurityException {
    byte[] key =
        Digests.sha256().digest(("key of a token file " + firstRefreshToken).getBytes(UTF_8));
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }

  @Override
  public String toString() {
    return store + "/" + name;
  }
}
