package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.SourceTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The statements that create a table's copy. */
public final class NewCopy {
  private NewCopy() {}

  /** Takes the copy's full name. */
  public static CopyChange of(
      Connection connection, CopyTypes types, SourceTables.Table source, String name)
      throws SQLException {
    SchemaSteps steps = new SchemaSteps();
    TableDefinition.createSchema(connection, NamePattern.namesIn(name).get(0))
        .ifPresent(steps::addShared);
    List<TableDefinition.ColumnDefinition> columns = new ArrayList<>();
    for (SourceTables.Field field : source.columns()) {
      columns.add(
          new TableDefinition.ColumnDefinition(
              field.name(), types.typeOf(connection, field, steps), field.notNull()));
    }
    TableDefinition table = new TableDefinition(columns, source.key());
    table.create(connection, name).forEach(steps::add);
    return new CopyChange(
        steps.all(),
        steps.notes(),
        table,
        false,
        List.of(),
        List.of(),
        List.of(),
        steps.enums(),
        null);
  }
}
