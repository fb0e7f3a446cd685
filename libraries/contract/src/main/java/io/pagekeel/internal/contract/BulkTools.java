package io.pagekeel.internal.contract;

import java.time.Duration;

/** The names that a worker and the endpoint share. */
public final class BulkTools {
  /** Gives a dataset's current {@link Scope}. */
  public static final String DESCRIBE = "describe_dataset";

  /** Gives the {@link SourceTables} of a group, or of a single dataset. */
  public static final String TABLES = "describe_tables";

  /** Counts a dataset's rows. */
  public static final String COUNT = "count_rows";

  /** Opens a pass with a signed {@link Plan}. */
  public static final String PLAN = "plan_pass";

  /** Gives one page in a chosen format, with no second copy of its rows. */
  public static final String READ = "read_page";

  /**
   * Waits for the transactions that an incremental pass must not overtake; see {@link
   * BarrierStatus}.
   */
  public static final String BARRIER = "await_barrier";

  /** Gives a {@link SourceSnapshot}, which lasts for as long as it is renewed. */
  public static final String OPEN_SNAPSHOT = "open_snapshot";

  /** Renews the lease of a held snapshot, or fails with {@code snapshot_lost}. */
  public static final String RENEW_SNAPSHOT = "renew_snapshot";

  /** Gives a {@link RowChangeCount}. */
  public static final String COUNT_CHANGES = "count_changes";

  /** Gives the hashes of a table's keys as an {@link InvertibleBloomFilter}. */
  public static final String HASH_KEYS = "hash_keys";

  /** Gives the {@link BrokenKeys} of a group. */
  public static final String BROKEN_KEYS = "find_broken_keys";

  /** Gives the {@link Schema} of a group's database. */
  public static final String SCHEMA = "describe_schema";

  /** Gives the version that this schema has under a held snapshot, or else now. */
  public static final String SCHEMA_VERSION = "schema_version";

  /** Gives the {@link SequenceValues} of a group's database. */
  public static final String SEQUENCES = "read_sequences";

  /** Frees the snapshot of a finished pass before its time. */
  public static final String RELEASE = "release_snapshot";

  /** The member of a call's {@code _meta} that holds its idempotency key. */
  public static final String REQUEST_KEY = "io.pagekeel/request_key";

  /**
   * The members of a filter's value that holds a job's date. The first is for a timestamptz, and
   * the second for a date or a timestamp.
   */
  public static final String AS_INSTANT = "instant";

  public static final String AS_LOCAL_TIME = "local";

  /** The most keys that a worker asks for in one call. */
  public static final int MAX_KEYS = 10_000;

  /**
   * A worker and an endpoint work together only if they have the same. It rises with each release
   * that changes these tools.
   */
  public static final int PROTOCOL = 3;

  private BulkTools() {}

  /**
   * The refusal of a peer that has another {@link #PROTOCOL}. Its job waits for as long as that
   * takes.
   */
  public static PagekeelException otherRelease() {
    return ErrorCode.OTHER_RELEASE
        .error(
            "the worker and the endpoint are of different releases of Pagekeel",
            "Upgrade both to one release. The job then goes on from its last page.")
        .withRetryAfter(Duration.ofSeconds(5));
  }
}
