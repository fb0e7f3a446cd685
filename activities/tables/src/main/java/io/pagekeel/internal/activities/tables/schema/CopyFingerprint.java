package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.postgres.catalogue.RelationVersion;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Changes whenever anything writes to the job's rows in a copy, or alters it.
 *
 * @param contents null for a table that is too large to scan
 * @param wholeTable whether the job's rows are all the table's
 */
public record CopyFingerprint(
    RelationVersion definition, @Nullable Contents contents, boolean wholeTable) {
  /** How many rows there are, and a sum over the transactions that wrote them. */
  public record Contents(long rows, long versions) {}

  /** Takes what is true of the job's rows {@code t}, or null if they are all the table's. */
  public static CopyFingerprint read(
      Connection connection, String table, @Nullable Sql inScope, boolean scans)
      throws SQLException {
    RelationVersion definition = RelationVersion.read(connection, table);
    if (!scans) {
      return new CopyFingerprint(definition, null, inScope == null);
    }
    Contents contents =
        Sql.format(
                "select count(*), sum(hash_record(row(t.xmin))) from %s t where %s",
                table, inScope == null ? "true" : inScope)
            .list(connection, row -> new Contents(row.getLong(1), row.getLong(2)))
            .get(0);
    return new CopyFingerprint(definition, contents, inScope == null);
  }

  /** Without a scan, a new file counts as a change, although VACUUM FULL makes one too. */
  public boolean isUnchangedIn(CopyFingerprint now) {
    return contents == null
        ? definition.equals(now.definition)
        : definition.shape().equals(now.definition.shape()) && contents.equals(now.contents);
  }

  public CopyFingerprint withoutContents() {
    return new CopyFingerprint(definition, null, wholeTable);
  }
}
