package io.pagekeel.internal.activities.tables.apply;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Checks the foreign keys that PostgreSQL did not, because the job skips triggers.
 *
 * @param copies the tables that were changed. Only the keys from and to these are checked
 */
public record OrphanCheck(Connection connection, List<ForeignKey> keys, Set<String> copies) {
  /**
   * Throws {@link TableFailure} for a key that is broken. Otherwise it returns its notes, by the
   * name of a copy.
   */
  public Multimap<String, String> run() throws SQLException {
    Multimap<String, String> notes = LinkedHashMultimap.create();
    for (ForeignKey key : keys) {
      if (!copies.contains(key.child()) && !copies.contains(key.parent())) {
        continue;
      }
      String copy = copies.contains(key.child()) ? key.child() : key.parent();
      String name = "the foreign key " + Sql.identifier(key.name()) + " of " + key.holder();
      if (!key.readable()) {
        notes.put(copy, name + " was not checked, because the role may not read both its tables");
        continue;
      }
      long orphans = key.countOrphans(connection);
      if (orphans == 0) {
        continue;
      }
      String broken =
          name + " is broken: " + orphans + " of its rows have no parent in " + key.parent();
      // One that is NOT VALID never promised anything about the rows that were there.
      if (key.validated()) {
        throw new TableFailure(
            copy,
            ErrorCode.TARGET_MISMATCH.error(
                broken + ", so nothing was changed",
                "Mend those rows, or drop that key. Then run the job again."));
      }
      notes.put(copy, broken);
    }
    return notes;
  }
}
