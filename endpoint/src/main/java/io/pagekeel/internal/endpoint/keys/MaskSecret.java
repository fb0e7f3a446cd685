package io.pagekeel.internal.endpoint.keys;

import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The secret that keys masks. Two are equal if they come from the same home folder. */
public final class MaskSecret implements Supplier<byte[]> {
  private final Path home;
  private final KeyRing keys;

  /** It reads no file until the secret is needed. */
  public MaskSecret(Path home) {
    this.home = home;
    this.keys = new KeyRing(home);
  }

  @Override
  public byte[] get() {
    return keys.maskSecret();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MaskSecret secret && home.equals(secret.home);
  }

  @Override
  public int hashCode() {
    return home.hashCode();
  }
}
