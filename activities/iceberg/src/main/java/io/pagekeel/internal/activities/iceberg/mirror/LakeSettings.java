package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.sink.DeleteLimits;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.contract.Digests;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a job keeps its lake.
 *
 * @param written the lake's folder as the user wrote it
 * @param ledgerName tells the job's own ledger from those of other jobs into the same lake
 * @param job the name of the job; null for {@code sync}
 * @param schema that of every table; null for each table's own
 * @param types those that take the place of the usual ones, by the column's name
 * @param keepSnapshots for how long a snapshot stays once another has taken its place
 * @param adopt whether it may take over a table that is not its own
 * @param home Pagekeel's home folder
 */
public record LakeSettings(
    Location root,
    String written,
    String ledgerName,
    @Nullable String job,
    @Nullable String schema,
    Map<String, String> types,
    Duration keepSnapshots,
    DeleteLimits maxDelete,
    boolean adopt,
    Path home) {
  public static final Duration USUAL_KEEP_SNAPSHOTS = Duration.ofDays(7);

  /** Readers of a lake pass over a folder whose name begins with a dot. */
  public Location ledgerFolder(String name) {
    return root.resolve(".pagekeel/iceberg").resolve(Digests.id(name) + ".ledger");
  }

  StoreLedger ledger(String name) {
    return StoreLedger.at(ledgerFolder(name), written, home);
  }
}
