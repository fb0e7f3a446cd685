package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Works out how a column of a copy follows the type of its source's. */
record TypeMigration(
    Connection connection,
    CopyTypes types,
    Relation copy,
    KeyMigration keys,
    SchemaSteps steps,
    Mismatches mismatches) {

  /** Takes the column as it was last seen, and whether no two of its values may become one. */
  void follow(SourceTables.Field field, Column own, CopyRecord.Pair was, boolean isInKey)
      throws SQLException {
    SourceTables.Type old = was.source().type();
    if (new CompositeMigration(connection, types, steps).followsRename(old, field.type(), own)) {
      return;
    }
    boolean changedByHand = !own.declaredType().equals(was.type());
    if (changedByHand
        || types.isRebuiltEnum(connection, old, field.type(), own)
        || fits(own, field.type())) {
      types.followLabels(connection, field, own, steps);
    } else if (!Widening.isWider(old.plain(), field.type().plain())) {
      convert(field, own, old, isInKey);
    } else if (Widening.isWider(own.base().spelling(), field.type().plain())) {
      widen(field, own);
    }
  }

  private boolean fits(Column own, SourceTables.Type type) throws SQLException {
    return types.enumBeneath(type).isEmpty()
        && CopyTypes.isSame(
            connection, own.base().spelling(), types.plainInTarget(connection, type));
  }

  private void widen(SourceTables.Field field, Column own) throws SQLException {
    refuseDependents(own, Set.of(Dependent.Kind.BLOCKS));
    boolean rewrites = Widening.rewrites(own.base().spelling(), field.type().plain());
    steps.add(
        alterColumn(field) + "TYPE " + types.typeOf(connection, field, steps),
        rewrites ? SchemaStatement.Kind.REWRITE : SchemaStatement.Kind.TABLE);
    steps.note(
        "the column " + Sql.identifier(field.name()) + " is widened to " + field.type().spelling());
  }

  /** Readers would see values that the source never had, so this is left to a person. */
  private void convert(SourceTables.Field field, Column own, SourceTables.Type old, boolean isInKey)
      throws SQLException {
    String name = Sql.identifier(field.name());
    mismatches.add(
        "the source's column %s was %s and is now %s, which is not a wider type"
            .formatted(name, old.spelling(), field.type().spelling()));
    boolean onlyNarrows = Widening.isWider(field.type().plain(), old.plain());
    refuseDependents(
        own,
        onlyNarrows
            ? Set.of(Dependent.Kind.BLOCKS)
            : Set.of(Dependent.Kind.BLOCKS, Dependent.Kind.NEEDS_TYPE));
    String retyping =
        alterColumn(field) + "TYPE " + types.typeOf(connection, field, steps) + " USING ";
    Optional<String> cast = cast(own, field.type(), isInKey);
    if (cast.isPresent()) {
      steps.add(retyping + name + cast.get() + "::" + types.spell(connection, field.type(), steps));
      return;
    }
    if (!own.nullable()) {
      keys.dropOver(own);
      steps.add(alterColumn(field) + "DROP NOT NULL");
    }
    steps.add(retyping + "NULL");
    mismatches.remark(
        "The copy's values of " + name + " do not convert, so it is NULL until the job has run.");
  }

  /**
   * What must come before the cast to the new type, for all the copy's values to convert. Empty if
   * nothing helps.
   */
  private Optional<String> cast(Column own, SourceTables.Type type, boolean keepsApart)
      throws SQLException {
    String value = Sql.identifier(own.name());
    String plain = types.plainInTarget(connection, type);
    Optional<SourceTables.UserType> enumType = types.enumBeneath(type);
    if (enumType.isPresent()) {
      String labels =
          plain.endsWith("[]")
              ? "array_remove(%s::text::text[], null)"
              : "array_remove(array[%s::text], null)";
      String areKnown =
          "bool_and(%s <@ array[%s]::text[])"
              .formatted(
                  labels.formatted(value), new EnumLabels("", enumType.get().labels()).literals());
      return holds(areKnown) ? Optional.of("::text") : Optional.empty();
    }
    for (String before : List.of("", "::text")) {
      String converted = value + before + "::" + plain;
      if (holds(
          "count(%1$s%2$s::text) = count(%1$s%3$s::text)"
              .formatted(keepsApart ? "distinct " : "", converted, value))) {
        return Optional.of(before);
      }
    }
    return Optional.empty();
  }

  /**
   * Takes an aggregate over the copy. It does not hold if a cast in it is missing, or refuses a
   * value.
   */
  private boolean holds(String condition) throws SQLException {
    Savepoint before = connection.setSavepoint();
    try {
      return Sql.of("select from " + copy.name() + " having (" + condition + ") is not false")
          .exists(connection);
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches("2[23].*|42846|0A000")) {
        throw e;
      }
      connection.rollback(before);
      return false;
    }
  }

  private void refuseDependents(Column own, Set<Dependent.Kind> kinds) throws SQLException {
    for (Dependent dependent : Dependent.ofColumn(connection, copy.oid(), own.number())) {
      if (kinds.contains(dependent.kind())) {
        mismatches.add(
            dependent, "the column " + Sql.identifier(own.name()) + ", whose type changes");
      }
    }
  }

  private String alterColumn(SourceTables.Field field) {
    return "ALTER TABLE " + copy.name() + " ALTER COLUMN " + Sql.identifier(field.name()) + " ";
  }
}
