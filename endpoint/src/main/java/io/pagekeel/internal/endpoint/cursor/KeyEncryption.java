package io.pagekeel.internal.endpoint.cursor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.modes.GCMSIVBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts a sort key that holds a column which is not served. Such a key has one value, {@code
 * encrypted.version.keyId.ciphertext}. It opens only for the dataset and the order that it came
 * from.
 */
public record KeyEncryption(KeyRing keys, Dataset dataset) {
  private static final String PREFIX = "encrypted.1.";

  /**
   * Keys are padded to a multiple of this, so that their length does not count a number's digits.
   */
  private static final int PADDED_BYTES = 64;

  private static final int TAG_BITS = 128;

  /** AES-GCM-SIV is safe under a fixed nonce, and then gives one text for one key. */
  private static final int NONCE_BYTES = 12;

  /** The key as a caller may see it. */
  public Key conceal(Key key) {
    if (!dataset.sortsByUnservedColumn()) {
      return key;
    }
    byte[] json = Json.write(key).getBytes(UTF_8);
    byte[] padded = Arrays.copyOf(json, (json.length / PADDED_BYTES + 1) * PADDED_BYTES);
    Arrays.fill(padded, json.length, padded.length, (byte) ' ');
    String kid = keys.currentId();
    try {
      return new Key(
          List.of(
              PREFIX + kid + "." + Digests.base64Url(cipher(/* encrypting= */ true, kid, padded))));
    } catch (InvalidCipherTextException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The sort values behind a key, which need not be encrypted. */
  public Key reveal(Key key) {
    if (!isEncrypted(key)) {
      return key;
    }
    String token = requireNonNull(key.values().get(0));
    String[] kidAndText = token.substring(PREFIX.length()).split("\\.", 2);
    try {
      byte[] ciphertext = Base64.getUrlDecoder().decode(kidAndText[kidAndText.length - 1]);
      return Json.MAPPER.readValue(
          cipher(/* encrypting= */ false, kidAndText[0], ciphertext), Key.class);
    } catch (InvalidCipherTextException | IllegalArgumentException | IOException e) {
      throw notIssuedHere().causedBy(e);
    }
  }

  /**
   * Refuses a key that is not encrypted. A caller who may choose where a page starts could find a
   * withheld value by bisection.
   */
  public void refuseChosenValues(@Nullable Key key) {
    if (key != null && dataset.sortsByUnservedColumn() && !isEncrypted(key)) {
      throw notIssuedHere();
    }
  }

  private static boolean isEncrypted(Key key) {
    return key.values().size() == 1 && String.valueOf(key.values().get(0)).startsWith(PREFIX);
  }

  private byte[] cipher(boolean encrypting, String kid, byte[] input)
      throws InvalidCipherTextException {
    byte[] secret = keys.derivedSecret(kid, "sort keys").orElseThrow(KeyEncryption::notIssuedHere);
    byte[] listing = (dataset.spec().name() + " " + dataset.order()).getBytes(UTF_8);
    GCMSIVBlockCipher cipher = new GCMSIVBlockCipher();
    cipher.init(
        encrypting,
        new AEADParameters(new KeyParameter(secret), TAG_BITS, new byte[NONCE_BYTES], listing));
    byte[] output = new byte[cipher.getOutputSize(input.length)];
    int written = cipher.processBytes(input, 0, input.length, output, 0);
    cipher.doFinal(output, written);
    return output;
  }

  private static PagekeelException notIssuedHere() {
    return ErrorCode.INVALID_ARGUMENT.error(
        "this listing is sorted by a column that is not served, so its keys are encrypted, and the"
            + " given one is not a key that it gave",
        "Pass last_key or until from an earlier page, unchanged.");
  }
}
