package io.pagekeel.internal.starter.run;

import com.google.protobuf.ByteString;
import io.pagekeel.internal.contract.Digests;
import io.temporal.api.common.v1.Payload;
import io.temporal.payload.codec.PayloadCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/**
 * Encrypts each payload with AES-GCM under the first key, and decrypts with any. Its bytes are the
 * nonce, and then the whole payload with its metadata.
 */
record EncryptionCodec(List<SecretKey> keys) implements PayloadCodec {
  private static final String ENCODING_KEY = "encoding";
  private static final String KEY_ID = "encryption-key-id";
  private static final ByteString ENCODING = ByteString.copyFromUtf8("binary/pagekeel-encrypted-1");
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();

  @Override
  public List<Payload> encode(List<Payload> payloads) {
    return payloads.stream().map(this::encrypt).toList();
  }

  /** What was stored before there was a key passes unchanged. */
  @Override
  public List<Payload> decode(List<Payload> payloads) {
    return payloads.stream()
        .map(
            payload ->
                ENCODING.equals(payload.getMetadataMap().get(ENCODING_KEY))
                    ? decrypt(payload)
                    : payload)
        .toList();
  }

  private Payload encrypt(Payload plain) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, keys.get(0), nonce).doFinal(plain.toByteArray());
      return Payload.newBuilder()
          .putMetadata(ENCODING_KEY, ENCODING)
          .putMetadata(KEY_ID, idOf(keys.get(0)))
          .setData(ByteString.copyFrom(nonce).concat(ByteString.copyFrom(sealed)))
          .build();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has AES-GCM", e);
    }
  }

  private Payload decrypt(Payload sealed) {
    SecretKey key =
        keys.stream()
            .filter(known -> idOf(known).equals(sealed.getMetadataMap().get(KEY_ID)))
            .findFirst()
            .orElseThrow(() -> PayloadCodecs.failing(PayloadCodecs.undecodable()));
    ByteString data = sealed.getData();
    try {
      Cipher cipher =
          cipher(Cipher.DECRYPT_MODE, key, data.substring(0, NONCE_BYTES).toByteArray());
      return Payload.parseFrom(cipher.doFinal(data.substring(NONCE_BYTES).toByteArray()));
    } catch (GeneralSecurityException | IOException e) {
      throw PayloadCodecs.failing(PayloadCodecs.undecodable().causedBy(e));
    }
  }

  private static Cipher cipher(int mode, SecretKey key, byte[] nonce)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }

  private static ByteString idOf(SecretKey key) {
    return ByteString.copyFromUtf8(
        Digests.sha256Hex(ByteBuffer.wrap(key.getEncoded())).substring(0, 16));
  }
}
