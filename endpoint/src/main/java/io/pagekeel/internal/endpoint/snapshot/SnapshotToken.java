package io.pagekeel.internal.endpoint.snapshot;

import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.keys.MacToken;
import io.pagekeel.internal.postgres.database.Database;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a worker holds of a snapshot, so that any instance of the endpoint can read under it. It
 * travels as a {@link MacToken}.
 *
 * @param owner a digest of the client and the database that it is for
 * @param exported null on a standby, where an imported snapshot can show wrong rows
 * @param expiresAt in milliseconds; null for a job's closing snapshot
 */
record SnapshotToken(
    String id,
    String owner,
    Database.@Nullable ExportedSnapshot exported,
    String asOf,
    long horizon,
    @Nullable Long expiresAt) {
  private static final String VERSION = "snapshot1";

  String write(KeyRing keys) {
    return MacToken.write(keys, VERSION, this);
  }

  /** Empty unless an endpoint with these keys has written it. */
  static Optional<SnapshotToken> read(String text, KeyRing keys) {
    return MacToken.authenticate(keys, VERSION, text)
        .map(token -> token.content(SnapshotToken.class));
  }

  boolean hasExpired(Clock clock) {
    return expiresAt != null && clock.millis() >= expiresAt;
  }
}
