package io.pagekeel.internal.activities.engine.ledger;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SourceFingerprint;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The record that opens a pass.
 *
 * @param target the identity of what it writes to
 * @param lineage a digest of its rows, columns and target. Passes with the same share a watermark
 * @param notes why it reads every row again, if it does
 * @param adopted the source's fingerprint, if the plan has none
 * @param startedAt when it was opened; null in release 0.1.0
 * @param types those that the job chose for Parquet, if any
 * @param outdated why it cannot go on, and the next run begins another in its place
 * @param earlier the complete pass whose unchanged pages it takes over. The ledger keeps that for
 *     as long as this one is open
 */
public record StoredPlan(
    int version,
    Signed statement,
    String target,
    boolean targetWasEmpty,
    String lineage,
    @Nullable List<String> notes,
    @Nullable SourceFingerprint adopted,
    @Nullable String outdated,
    @Nullable String startedAt,
    @Nullable Map<String, String> types,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String earlier) {

  /** The version of a pass that is read under a snapshot. Release 0.2.0 refuses it. */
  public static final int UNDER_SNAPSHOT = 2;

  public List<String> reasons() {
    return requireNonNullElse(notes, List.of());
  }

  StoredPlan adopting(SourceFingerprint fingerprint) {
    return new StoredPlan(
        version,
        statement,
        target,
        targetWasEmpty,
        lineage,
        notes,
        fingerprint,
        outdated,
        startedAt,
        types,
        earlier);
  }

  StoredPlan outdatedBy(String reason) {
    return new StoredPlan(
        version,
        statement,
        target,
        targetWasEmpty,
        lineage,
        notes,
        adopted,
        reason,
        startedAt,
        types,
        earlier);
  }

  public Plan plan() {
    try {
      return Json.read(statement.text(), Plan.class);
    } catch (IOException e) {
      throw LedgerRecords.damaged("its open pass has no plan").causedBy(e);
    }
  }
}
