package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Gives the target's schemas, types, sequences, tables and columns the names that they now have in
 * the source.
 */
final class Renames {
  /** Begins the name of what has made room for something else. */
  static final String ASIDE = "pagekeel_aside_";

  private final TargetSchema target;
  private final Definitions source;

  Renames(TargetSchema target) {
    this.target = target;
    this.source = target.source.definitions;
  }

  static String asideName() {
    return ASIDE + Digests.randomHex(8);
  }

  void run() {
    List<Definition> before = target.definitions().all();
    renameObjects("SCHEMA");
    renameObjects("TYPE", "DOMAIN");
    renameObjects("TABLE");
    renameObjects("SEQUENCE");
    source.schema().tables().forEach(this::renameColumns);
    adoptRenamed(before);
  }

  /**
   * A constraint or a comment is known by the names of its table and column, so it seems new once
   * one of those is renamed.
   */
  private void adoptRenamed(List<Definition> before) {
    target.reread();
    Set<String> known = before.stream().map(Definition::identity).collect(toSet());
    Set<Long> foreign =
        before.stream()
            .filter(definition -> definition.oid() != 0 && !target.isOwn(definition))
            .map(Definition::oid)
            .collect(toSet());
    for (Definition present : target.definitions().all()) {
      if (!known.contains(present.identity()) && !foreign.contains(present.oid())) {
        target
            .record
            .objects()
            .putIfAbsent(SchemaRecord.key(present), new SchemaRecord.Made("", "", 0));
      }
    }
  }

  private void renameObjects(String... kinds) {
    Map<Definition, Definition> renames = find(kinds);
    if (renames.isEmpty()) {
      return;
    }
    renames.values().forEach(this::createSchemaOf);
    SchemaRecord renamed = recordAfter(renames);
    boolean succeeded =
        target.attempt(
            renames.values().iterator().next(),
            connection -> {
              Sql.runScript(connection, statements(renames));
              moveCopyRecords(connection, renames);
              target.ledger.records(connection).set(SchemaRecord.KIND, renamed);
            });
    if (!succeeded) {
      throw ErrorCode.TARGET_MISMATCH.error(
          renames.keySet().iterator().next()
              + " cannot get the name that it now has in the source: "
              + target.failure(renames.values().iterator().next()).orElseThrow(),
          "Mend that, or drop it from the target. Then run the job again.");
    }
    target.record.objects().clear();
    target.record.objects().putAll(renamed.objects());
    target.record.tables().clear();
    target.record.tables().putAll(renamed.tables());
    target.reread();
  }

  /**
   * Each of the target's objects that has another name in the source, with the source's. One whose
   * new name stays taken is left out.
   */
  private Map<Definition, Definition> find(String... kinds) {
    Map<Long, Definition> byOid =
        source.all().stream()
            .filter(wanted -> wanted.is(kinds))
            .collect(toMap(Definition::oid, wanted -> wanted, (one, other) -> one));
    Map<Definition, Definition> renames = new LinkedHashMap<>();
    for (Definition present : target.definitions().all()) {
      SchemaRecord.Made made =
          present.is(kinds) ? target.record.objects().get(SchemaRecord.key(present)) : null;
      Definition wanted = made == null ? null : byOid.get(made.sourceOid());
      if (wanted != null
          && wanted.kind().equals(present.kind())
          && !Definitions.qualifiedName(wanted).equals(Definitions.qualifiedName(present))) {
        renames.put(present, wanted);
      }
    }
    while (renames
        .values()
        .removeIf(
            wanted ->
                target
                    .definitions()
                    .counterpart(wanted)
                    .filter(holder -> !renames.containsKey(holder))
                    .isPresent())) {
      // One that keeps its name may be in the way of another.
    }
    return renames;
  }

  private void createSchemaOf(Definition wanted) {
    source.needs(wanted).stream()
        .filter(needed -> needed.is("SCHEMA") && !target.definitions().has(needed))
        .forEach(schema -> target.attempt(schema, schema.create()));
  }

  /** Names may change places, so each object first steps aside. */
  private static String statements(Map<Definition, Definition> renames) {
    StringJoiner first = new StringJoiner("; ");
    StringJoiner second = new StringJoiner("; ");
    renames.forEach(
        (present, wanted) -> {
          String alter = "ALTER " + present.kind() + " ";
          String aside = asideName();
          first.add(alter + Definitions.qualifiedName(present) + " RENAME TO " + aside);
          if (!present.schema().equals(wanted.schema())) {
            first.add(
                alter
                    + Sql.identifier(present.schema())
                    + "."
                    + aside
                    + " SET SCHEMA "
                    + Sql.identifier(wanted.schema()));
          }
          String schema = wanted.schema().isEmpty() ? "" : Sql.identifier(wanted.schema()) + ".";
          second.add(alter + schema + aside + " RENAME TO " + Sql.identifier(wanted.name()));
        });
    return first + "; " + second;
  }

  /** These, and the tables that get another name along with a renamed schema. */
  private Map<Definition, Definition> withFollowers(Map<Definition, Definition> renames) {
    Map<Definition, Definition> all = new LinkedHashMap<>(renames);
    Set<String> schemas =
        renames.keySet().stream()
            .filter(present -> present.is("SCHEMA"))
            .map(Definition::name)
            .collect(toSet());
    find("TABLE")
        .forEach(
            (present, wanted) -> {
              if (schemas.contains(present.schema()) && present.name().equals(wanted.name())) {
                all.put(present, wanted);
              }
            });
    return all;
  }

  private SchemaRecord recordAfter(Map<Definition, Definition> direct) {
    Map<Definition, Definition> renames = withFollowers(direct);
    SchemaRecord before = target.record;
    Map<String, SchemaRecord.Made> objects = new HashMap<>(before.objects());
    Map<String, SchemaRecord.Table> tables = new HashMap<>(before.tables());
    renames.keySet().forEach(present -> objects.remove(SchemaRecord.key(present)));
    renames.forEach(
        (present, wanted) ->
            objects.put(
                SchemaRecord.key(wanted),
                requireNonNull(before.objects().get(SchemaRecord.key(present)))));
    Map<String, String> names = tableNames(renames);
    tables.keySet().removeAll(names.keySet());
    names.forEach(
        (from, to) ->
            Optional.ofNullable(before.tables().get(from))
                .ifPresent(table -> tables.put(to, table)));
    return new SchemaRecord(
        before.version(), before.sourceDatabase(), objects, tables, before.grants());
  }

  private Map<String, String> tableNames(Map<Definition, Definition> renames) {
    return renames.entrySet().stream()
        .filter(rename -> rename.getKey().is("TABLE"))
        .collect(
            toMap(
                rename -> target.definitions().table(rename.getKey()).name(),
                rename -> source.table(rename.getValue()).name()));
  }

  private void moveCopyRecords(Connection connection, Map<Definition, Definition> renames)
      throws SQLException {
    Map<String, String> names = tableNames(withFollowers(renames));
    TableRecords records = target.ledger.ofTables(connection);
    Map<String, CopyRecord> copies = records.read(CopyRecord.KIND, CopyRecord.class);
    List<TableRecords.Entry> moved = new ArrayList<>();
    names.forEach(
        (from, to) ->
            Optional.ofNullable(copies.get(from))
                .ifPresent(
                    copy -> moved.add(new TableRecords.Entry(to, copy.renamedTo(to), null))));
    records.delete(CopyRecord.KIND, List.copyOf(names.keySet()));
    records.write(CopyRecord.KIND, moved);
  }

  /** A dropped column whose name another has taken steps aside, until it is dropped here too. */
  private void renameColumns(Schema.Table wanted) {
    SchemaRecord.Table known = target.record.tables().get(wanted.name());
    Optional<Schema.Table> present = target.definitions().table(wanted.name());
    if (known == null || present.isEmpty() || known.sourceOid() != wanted.oid()) {
      return;
    }
    Map<Integer, String> names = new HashMap<>(known.columns());
    names.replaceAll((number, name) -> wanted.column(name).isPresent() ? asideName() : name);
    wanted.columns().forEach(column -> names.replace(column.number(), column.name()));
    StringJoiner first = new StringJoiner("; ");
    StringJoiner second = new StringJoiner("; ");
    known
        .columns()
        .forEach(
            (number, name) -> {
              if (!name.equals(names.get(number))
                  && present.get().column(name).filter(column -> !column.inherited()).isPresent()) {
                String aside = asideName();
                first.add(
                    "ALTER TABLE "
                        + wanted.name()
                        + " RENAME COLUMN "
                        + Sql.identifier(name)
                        + " TO "
                        + aside);
                second.add(
                    "ALTER TABLE "
                        + wanted.name()
                        + " RENAME COLUMN "
                        + aside
                        + " TO "
                        + Sql.identifier(requireNonNull(names.get(number))));
              }
            });
    if (first.length() == 0) {
      return;
    }
    Set<String> cleared =
        known.columns().keySet().stream()
            .filter(number -> known.cleared().contains(known.columns().get(number)))
            .map(names::get)
            .collect(toSet());
    target.record.tables().put(wanted.name(), known.with(names, cleared));
    boolean succeeded =
        target.attempt(
            source.definition(wanted),
            connection -> {
              Sql.runScript(connection, first + "; " + second);
              target.ledger.records(connection).set(SchemaRecord.KIND, target.record);
            });
    if (!succeeded) {
      target.record.tables().put(wanted.name(), known);
    }
  }
}
