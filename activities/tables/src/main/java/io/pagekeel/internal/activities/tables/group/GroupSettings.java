package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.engine.sink.DeleteLimits;
import io.pagekeel.internal.activities.tables.reconcile.ReconcileSettings;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a job on a group treats its tables.
 *
 * @param schema that of every copy, as SQL spells it; null for each table's own
 * @param table the name of the copy, if the source is a single dataset; otherwise null
 * @param fullSchema whether the target gets all the source's definitions
 * @param replaces whether every table is replaced
 * @param adopts whether a mirror may take over a table that holds rows which it did not write
 * @param compareEvery how often a mirror compares a table that has a stamp
 * @param reconciliation how tables are compared
 */
public record GroupSettings(
    Mode mode,
    @Nullable String schema,
    @Nullable String table,
    boolean fullSchema,
    boolean replaces,
    SchemaChanges schemaChanges,
    Triggers triggers,
    boolean adopts,
    Duration compareEvery,
    int maxRejects,
    DeleteLimits maxDelete,
    boolean acceptsRowSecurity,
    ReconcileSettings reconciliation) {
  public static final Duration USUAL_COMPARE_EVERY = Duration.ofDays(1);

  /** What it does with each table. */
  public enum Mode {
    FULL,
    INCREMENTAL,
    RECONCILE,
    MIRROR;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether a copy follows the safe changes of its source's columns. */
  public enum SchemaChanges {
    APPLY,
    STOP;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether the target's triggers see the job's writes. */
  public enum Triggers {
    FIRE,
    SKIP;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  boolean mirrors() {
    return mode == Mode.MIRROR;
  }

  boolean compares() {
    return mode == Mode.MIRROR || mode == Mode.RECONCILE;
  }

  boolean writes() {
    return mode != Mode.RECONCILE || reconciliation.repair();
  }

  boolean readsChanges() {
    return mode == Mode.MIRROR || mode == Mode.INCREMENTAL;
  }
}
