package io.pagekeel.internal.activities.tables.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.contract.RowChangeCount;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows about a copy: whose it is, and what its columns stand for.
 *
 * @param sourceOid 0 for a view
 * @param owned whether the copy was empty when the job took it, or was adopted
 * @param dropped the numbers of the copy's columns whose source column is gone
 * @param comparedAt when a mirror last made it equal as a whole; null if it must be compared
 * @param synced null until a run has completed, and in release 0.2.0
 * @param key the source's key as it was last seen; empty while the copy awaits it. Null in release
 *     0.2.0
 * @param leaving the numbers of the columns that a run was to drop when it published its rows
 */
public record CopyRecord(
    int version,
    String sourceDatabase,
    String sourceTable,
    long sourceOid,
    long targetOid,
    boolean owned,
    List<Pair> columns,
    List<Integer> dropped,
    @Nullable String comparedAt,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Synced synced,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> key,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<Integer> leaving) {
  public static final String KIND = "copy";

  /**
   * What a run has left, on which the next one may build.
   *
   * @param horizon the copy has every row of the source that was not written since
   * @param sourceVersion as {@link RowChangeCount} has it; likewise {@code sourceStorage}
   * @param asOf the instant that the copy shows, if there is one
   * @param walPosition how far the source's log had come, if that is known
   * @param watermark of a table that has a stamp: the copy has every change from before this
   * @param baseline the source at that watermark
   */
  public record Synced(
      long horizon,
      String sourceVersion,
      String sourceStorage,
      CopyFingerprint copy,
      @Nullable String asOf,
      @Nullable Long walPosition,
      @Nullable String watermark,
      @Nullable SourceBaseline baseline) {
    Synced withoutInstant() {
      return new Synced(
          horizon, sourceVersion, sourceStorage, copy, null, walPosition, watermark, baseline);
    }
  }

  /** A column of the source as it was last seen, with the number and the type of its copy. */
  public record Pair(SourceTables.Field source, int number, String type) {}

  public static CopyRecord of(
      String sourceDatabase,
      SourceTables.Table source,
      Relation copy,
      CopyChange change,
      boolean owned,
      @Nullable String comparedAt,
      @Nullable Synced synced) {
    List<Pair> columns = new ArrayList<>();
    for (SourceTables.Field field : source.columns()) {
      copy.exactColumn(field.name())
          .ifPresent(own -> columns.add(new Pair(field, own.number(), own.declaredType())));
    }
    return new CopyRecord(
        LedgerRecords.VERSION,
        sourceDatabase,
        source.qualifiedName(),
        source.oid(),
        copy.oid(),
        owned,
        columns,
        change.dropped(),
        comparedAt,
        synced != null && change.losesValuesEarly() ? synced.withoutInstant() : synced,
        change.awaitsKey() ? List.of() : source.key(),
        change.leaving());
  }

  /** The number of the copy's column that stands for the source's with this name. */
  Optional<Integer> numberOf(String name) {
    return columns.stream()
        .filter(pair -> pair.source().name().equals(name))
        .map(Pair::number)
        .findAny();
  }

  public boolean isAbout(String database, String table, long copy) {
    return sourceDatabase.equals(database) && sourceTable.equals(table) && targetOid == copy;
  }

  public CopyRecord after(Synced run, @Nullable String lastComparison) {
    return new CopyRecord(
        version,
        sourceDatabase,
        sourceTable,
        sourceOid,
        targetOid,
        owned,
        columns,
        dropped,
        lastComparison,
        run,
        key,
        null);
  }

  /** For a table that has this name now, in the source and in the target. */
  public CopyRecord renamedTo(String table) {
    return new CopyRecord(
        version,
        sourceDatabase,
        table,
        sourceOid,
        targetOid,
        owned,
        columns,
        dropped,
        comparedAt,
        synced,
        key,
        leaving);
  }
}
