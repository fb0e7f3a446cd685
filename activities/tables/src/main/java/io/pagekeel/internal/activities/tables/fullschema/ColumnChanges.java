package io.pagekeel.internal.activities.tables.fullschema;

import com.google.common.collect.Lists;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.dump.TableProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives each of the target's tables the source's columns and their types. The run then compares the
 * rows of such a table.
 */
record ColumnChanges(TargetSchema target) {

  /**
   * What one table needs. A column that it inherits changes with its parent's.
   *
   * @param dropped the names of those that the source had
   */
  private record Change(
      Schema.Table wanted,
      List<String> dropped,
      List<Schema.Column> added,
      List<Schema.Column> retyped) {}

  void run() {
    List<Change> changes = new ArrayList<>();
    for (Schema.Table wanted : target.source.definitions.schema().tables()) {
      target
          .definitions()
          .table(wanted.name())
          .ifPresent(present -> changes.add(change(wanted, present)));
    }
    new Removals(target).drop(changes.stream().flatMap(this::obstacles).toList());
    changes.forEach(this::apply);
    changes.forEach(change -> followExpressions(change.wanted()));
    target.refresh();
  }

  private Change change(Schema.Table wanted, Schema.Table present) {
    SchemaRecord.Table known = target.record.tables().get(wanted.name());
    List<String> dropped =
        present.columns().stream()
            .filter(column -> !column.inherited())
            .map(Schema.Column::name)
            .filter(
                name ->
                    wanted.column(name).isEmpty()
                        && known != null
                        && known.columns().containsValue(name))
            .toList();
    List<Schema.Column> own =
        wanted.columns().stream().filter(column -> !column.inherited()).toList();
    return new Change(
        wanted,
        dropped,
        own.stream().filter(column -> present.column(column.name()).isEmpty()).toList(),
        own.stream()
            .filter(
                column ->
                    present
                        .column(column.name())
                        .filter(was -> !typeOf(was).equals(typeOf(column)))
                        .isPresent())
            .toList());
  }

  private static String typeOf(Schema.Column column) {
    return column.type() + " " + column.collation();
  }

  /** What PostgreSQL would not let those columns change under. It is made anew afterwards. */
  private Stream<Definition> obstacles(Change change) {
    if (change.dropped().isEmpty() && change.retyped().isEmpty()) {
      return Stream.empty();
    }
    Definitions present = target.definitions();
    long root = present.table(change.wanted().name()).orElseThrow().root();
    return present.schema().tables().stream()
        .filter(table -> table.root() == root)
        .flatMap(table -> present.dependents(present.definition(table)).stream())
        .filter(target::isOwn)
        .filter(
            dependent ->
                dependent.is("VIEW", "MATERIALIZED VIEW", "RULE", "POLICY", "TRIGGER")
                    || dependent.create().contains("BEGIN ATOMIC")
                    || (!change.retyped().isEmpty()
                        && dependent.is(
                            "FK CONSTRAINT", TableProperties.DEFAULT, TableProperties.CHECK)));
  }

  private void apply(Change change) {
    Definition table = target.source.definitions.definition(change.wanted());
    String alter = "ALTER TABLE " + change.wanted().name() + " ";
    // A generated column usually follows those that it is computed from, and must go before them.
    for (String name : Lists.reverse(change.dropped())) {
      target.attempt(table, alter + "DROP COLUMN " + Sql.identifier(name));
    }
    for (Schema.Column column : change.retyped()) {
      retype(table, alter + "ALTER COLUMN " + Sql.identifier(column.name()), column);
    }
    for (Schema.Column column : change.added()) {
      target.attempt(
          table,
          alter
              + "ADD COLUMN "
              + Sql.identifier(column.name())
              + " "
              + typeOf(column)
              + " "
              + column.generated());
    }
  }

  /**
   * If its values do not convert, a copy's column is NULL until the rows are published, or the copy
   * is empty if the column is in its key.
   */
  private void retype(Definition table, String alter, Schema.Column column) {
    String retyping = alter + " TYPE " + typeOf(column);
    String value = Sql.identifier(column.name());
    List<String> ways =
        new ArrayList<>(
            List.of(
                retyping,
                retyping + " USING " + value + "::" + column.type(),
                retyping + " USING " + value + "::text::" + column.type()));
    if (target.source.holdsCopiedRows(table)) {
      ways.add(alter + " DROP NOT NULL; " + retyping + " USING NULL");
      ways.add(
          "TRUNCATE "
              + target.source.definitions.table(table).name()
              + "; "
              + retyping
              + " USING NULL");
    }
    for (String way : ways) {
      if (target.attempt(table, way)) {
        return;
      }
    }
  }

  /** A generated column gets the source's expression, or becomes a plain one. */
  private void followExpressions(Schema.Table wanted) {
    Definitions source = target.source.definitions;
    Definition table = source.definition(wanted);
    for (Schema.Column was : target.definitions().table(wanted.name()).orElseThrow().columns()) {
      if (was.generated().isEmpty() || wanted.column(was.name()).isEmpty()) {
        continue;
      }
      String alter = "ALTER TABLE " + wanted.name() + " ALTER COLUMN " + Sql.identifier(was.name());
      Optional<Definition> expression =
          source.dependents(table).stream()
              .filter(
                  property ->
                      property.is(TableProperties.LAYOUT)
                          && property.name().equals((table.name() + " " + was.name()).strip()))
              .findAny();
      if (expression.isEmpty() && !was.inherited()) {
        target.attempt(table, alter + " DROP EXPRESSION");
      } else if (expression.isPresent() && !target.isCurrent(expression.get())) {
        setExpression(alter, expression.get());
      }
    }
  }

  private void setExpression(String alter, Definition expression) {
    if (target.attempt(expression, alter + " SET EXPRESSION AS (" + expression.create() + ")")) {
      target.expect(expression);
    }
  }
}
