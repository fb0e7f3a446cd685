package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.catalogue.Relation;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows about the definitions of a job's target.
 *
 * @param objects those that stand for one of the source's, by {@link #key}. Only these are ever
 *     dropped
 * @param tables by their names
 * @param grants the statements that give a dropped object its grants back once it is made anew, by
 *     {@link #key}
 */
public record SchemaRecord(
    int version,
    String sourceDatabase,
    Map<String, Made> objects,
    Map<String, Table> tables,
    Map<String, String> grants) {
  static final String KIND = "schema";
  private static final int DIGEST_LENGTH = 20;

  /**
   * What an object was made from. PostgreSQL may spell a definition otherwise than the text that it
   * was given, so the two texts need not be equal.
   *
   * @param source a digest of the source's text
   * @param target a digest of the target's; null until the object has been made and read back
   * @param sourceOid stays the same when the object is renamed
   */
  record Made(String source, @Nullable String target, long sourceOid) {}

  /**
   * A table of the target.
   *
   * @param copied whether its rows are the job's
   * @param columns the copy's name for each of the source's columns, by the source's number
   * @param cleared the excluded columns that are known to hold none of the source's values
   */
  record Table(
      long sourceOid,
      long targetOid,
      boolean copied,
      Map<Integer, String> columns,
      Set<String> cleared) {
    boolean isCopy(Schema.Table present) {
      return copied && targetOid == present.oid();
    }

    Table emptied() {
      return new Table(sourceOid, targetOid, false, columns, cleared);
    }

    Table with(Map<Integer, String> newColumns, Set<String> newCleared) {
      return new Table(sourceOid, targetOid, copied, newColumns, newCleared);
    }
  }

  /**
   * Its maps may be changed. Another source database has other oids, so those are then forgotten.
   */
  public static SchemaRecord read(TableLedger ledger, String sourceDatabase) {
    SchemaRecord record =
        new SchemaRecord(
            LedgerRecords.VERSION,
            sourceDatabase,
            new HashMap<>(),
            new HashMap<>(),
            new ConcurrentHashMap<>());
    ledger
        .record(KIND, SchemaRecord.class)
        .ifPresent(
            stored -> {
              record.objects.putAll(stored.objects);
              record.tables.putAll(stored.tables);
              record.grants.putAll(stored.grants);
              if (!stored.sourceDatabase.equals(sourceDatabase)) {
                record.objects.replaceAll((key, made) -> new Made(made.source(), made.target(), 0));
                record.tables.replaceAll(
                    (name, table) -> new Table(0, 0, false, table.columns(), table.cleared()));
              }
            });
    return record;
  }

  /** Whether the job has written this table's rows, if only as those of a partition. */
  public boolean ownsRows(Relation table) {
    Table known = tables.get(table.name());
    return known != null && known.copied() && known.targetOid() == table.oid();
  }

  /** Whether the job has written the rows of this table of the target. */
  boolean ownsRows(Schema.Table table) {
    Table known = tables.get(table.name());
    return known != null && known.isCopy(table);
  }

  static String key(Definition definition) {
    return digest(definition.identity());
  }

  static String digest(String text) {
    return Digests.id(text).substring(0, DIGEST_LENGTH);
  }
}
