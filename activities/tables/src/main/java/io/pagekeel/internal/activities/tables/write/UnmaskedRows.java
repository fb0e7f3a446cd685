package io.pagekeel.internal.activities.tables.write;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * Stops a job that deletes no rows, if it has written all the source's and its target still holds a
 * value that a mask should hide.
 */
public final class UnmaskedRows {
  private UnmaskedRows() {}

  public static void refuse(Connection connection, TableMapping target) throws SQLException {
    for (Map.Entry<String, Mask> mask : target.layout().maskedColumns().entrySet()) {
      Column column = target.table().exactColumn(mask.getKey()).orElseThrow();
      String isUnmasked = isUnmasked(column, mask.getValue());
      if (Sql.format(
              "select from %s t where %s and %s limit 1",
              target.name(), Condition.all(target.tenancy()), isUnmasked)
          .exists(connection)) {
        throw stillHeld(target, column, isUnmasked);
      }
    }
  }

  /** A hash that is a uuid or a bytea looks like any other value. */
  private static String isUnmasked(Column column, Mask mask) {
    String name = Sql.identifier(column.name());
    String text = name + "::text COLLATE \"C\"";
    String hash = "^[0-9a-f]{" + Mask.HASH_LENGTH + "}";
    return switch (mask.kind()) {
      case NULL -> "num_nonnulls(" + name + ") > 0";
      case VALUE ->
          text
              + " <> "
              + Sql.literal(requireNonNull(mask.value()))
              + "::"
              + column.base().spelling()
              + "::text";
      case EMAIL -> text + " !~ " + Sql.literal(hash + Mask.EMAIL_SUFFIX + "$");
      case HASH ->
          column.collatable() ? text + " !~ " + Sql.literal(hash + "$|^[0-9a-f-]{36}$") : "false";
    };
  }

  private static PagekeelException stillHeld(
      TableMapping target, Column column, String isUnmasked) {
    String name = Sql.identifier(column.name());
    String statement =
        column.nullable()
            ? "UPDATE " + target.name() + " SET " + name + " = NULL"
            : "DELETE FROM " + target.name();
    String rows = target.tenancy().isEmpty() ? "" : " Limit it to the job's tenant.";
    return ErrorCode.TARGET_MISMATCH.error(
        "the target "
            + target.name()
            + " holds unmasked values of "
            + name
            + " in rows that this job does not write, such as those that the source has deleted",
        "Run: " + statement + " WHERE " + isUnmasked + "; then run the job again." + rows);
  }
}
