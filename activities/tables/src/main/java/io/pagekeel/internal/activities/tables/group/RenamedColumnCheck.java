package io.pagekeel.internal.activities.tables.group;

import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.Optional;

/**
 * Rules go by names. So a column that was left out or masked would be copied as it is, once it or
 * its table has another name.
 */
final class RenamedColumnCheck {
  private RenamedColumnCheck() {}

  /** Takes the latest record about the source's table, under whichever name. */
  static void run(SourceTables.Table table, CopyRecord last) {
    for (SourceTables.Field field : table.columns()) {
      Optional<String> formerName = last.hiddenAs(table, field);
      if (formerName.isPresent()) {
        throw ErrorCode.TARGET_MISMATCH.error(
            "the source's column %s.%s was left out or masked under its former name, %s.%s"
                .formatted(
                    table.qualifiedName(),
                    Sql.identifier(field.name()),
                    last.sourceTable(),
                    Sql.identifier(formerName.get())),
            "Add its new name to \"exclude\" (--exclude) or \"mask\" (--mask). To copy its values"
                + " after all, remove that rule again after one run.");
      }
    }
  }
}
