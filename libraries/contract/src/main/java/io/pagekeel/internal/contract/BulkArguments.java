package io.pagekeel.internal.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that a bulk tool takes beside those of a {@link DatasetRequest}. Both are members
 * of one JSON object.
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public sealed interface BulkArguments {
  /** For a tool that takes no others. */
  record None() implements BulkArguments {}

  /** For {@link BulkTools#COUNT}, which stops counting at {@code atMost}. */
  record Count(@Nullable Long atMost) implements BulkArguments {}

  /** For {@link BulkTools#BARRIER}. */
  record Barrier(@Nullable String token) implements BulkArguments {}

  /**
   * For {@link BulkTools#RELEASE}. Without the name of a spool, it frees the request's held
   * snapshot.
   */
  record Release(@Nullable String snapshot) implements BulkArguments {}

  /**
   * For {@link BulkTools#OPEN_SNAPSHOT}.
   *
   * @param wanted whether to keep the snapshot of a dataset that names no consistency
   * @param closing whether it may outlast {@code snapshot_ttl}
   */
  record OpenSnapshot(boolean wanted, boolean closing) implements BulkArguments {}

  /**
   * For {@link BulkTools#COUNT_CHANGES}. It scans the table only if that still has this version.
   */
  record CountChanges(@Nullable Long horizon, @Nullable String version) implements BulkArguments {}

  /**
   * For {@link BulkTools#HASH_KEYS}. Takes how many differences the filter should be able to list.
   */
  record HashKeys(int capacity) implements BulkArguments {}

  /**
   * For {@link BulkTools#BROKEN_KEYS}. Takes whether to look at the keys that point to tables
   * outside the group.
   */
  record BrokenKeys(boolean withTablesLeftOut) implements BulkArguments {}

  /**
   * For {@link BulkTools#PLAN}.
   *
   * @param since the source at the watermark from which an incremental pass would read
   * @param earlier the plan of a pass whose ranges this one should have too, so that their pages
   *     line up
   * @param extendsLastRange whether the rows past that plan's bound join its last range, in place
   *     of getting a new one
   */
  record PlanPass(
      String pass,
      @Nullable RowFormat format,
      @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> types,
      @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, Integer> scales,
      @Nullable Integer lanes,
      @Nullable Integer pageSize,
      @Nullable Integer minRangeRows,
      @Nullable SourceBaseline since,
      @Nullable Signed earlier,
      boolean extendsLastRange)
      implements BulkArguments {}

  /**
   * For {@link BulkTools#READ}. A page begins at its cursor, or else after a key.
   *
   * @param scope the scope that {@code after} came from
   * @param earlier the evidence of a page that the caller has stored. This page ends no later than
   *     that one, and comes without rows if it has the same
   */
  record ReadPage(
      @Nullable RowFormat format,
      @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> types,
      @Nullable Integer pageSize,
      @Nullable Integer pageBytes,
      @Nullable String cursor,
      @Nullable Key after,
      @Nullable Key until,
      @Nullable String snapshot,
      @Nullable String scope,
      boolean base64,
      @Nullable Signed earlier)
      implements BulkArguments {
    /** The first rows above {@code after}, up to and including {@code until}. */
    public static ReadPage between(
        @Nullable Key after, @Nullable Key until, RowFormat format, int pageSize) {
      return new ReadPage(
          format, Map.of(), pageSize, null, null, after, until, null, null, true, null);
    }
  }
}
