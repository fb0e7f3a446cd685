package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** One database's schema, for looking things up. */
final class Definitions {
  private final Schema schema;
  private final Map<String, Definition> byIdentity = new HashMap<>();
  private final Map<Integer, Definition> byNumber = new HashMap<>();
  private final Multimap<Integer, Definition> dependents = LinkedHashMultimap.create();
  private final Map<Long, Definition> tableDefinitions = new HashMap<>();
  private final Map<String, Schema.Table> tablesByName = new HashMap<>();
  private final Map<Long, Schema.Table> tablesByOid = new HashMap<>();

  Definitions(Schema schema) {
    this.schema = schema;
    for (Definition definition : schema.definitions()) {
      byIdentity.put(definition.identity(), definition);
      byNumber.put(definition.number(), definition);
      definition.needs().forEach(needed -> dependents.put(needed, definition));
      if (definition.is("TABLE")) {
        tableDefinitions.put(definition.oid(), definition);
      }
    }
    for (Schema.Table table : schema.tables()) {
      tablesByName.put(table.name(), table);
      tablesByOid.put(table.oid(), table);
    }
  }

  Schema schema() {
    return schema;
  }

  /** In the order in which they can be made, and without any grants. */
  List<Definition> all() {
    return schema.definitions().stream().filter(definition -> !definition.is("ACL")).toList();
  }

  /** Takes a definition of either database. */
  Optional<Definition> counterpart(Definition other) {
    return Optional.ofNullable(byIdentity.get(other.identity()));
  }

  boolean has(Definition other) {
    return byIdentity.containsKey(other.identity());
  }

  List<Definition> needs(Definition definition) {
    return definition.needs().stream().map(byNumber::get).filter(Objects::nonNull).toList();
  }

  List<Definition> dependents(Definition definition) {
    return List.copyOf(dependents.get(definition.number()));
  }

  /** The first of the tables that it needs. For a property, that is the one that has it. */
  Optional<Definition> tableOf(Definition definition) {
    return needs(definition).stream().filter(needed -> needed.is("TABLE")).findFirst();
  }

  /** The names of all the tables that it needs. */
  List<String> tablesOf(Definition definition) {
    return needs(definition).stream()
        .filter(needed -> needed.is("TABLE"))
        .map(needed -> table(needed).name())
        .toList();
  }

  /** The foreign keys from and to a table. */
  List<Definition> foreignKeysOf(String table) {
    return table(table).map(this::definition).map(this::dependents).orElse(List.of()).stream()
        .filter(dependent -> dependent.is("FK CONSTRAINT"))
        .toList();
  }

  /** The name of the partitioned table at the top, or the table's own. */
  String rootOf(Schema.Table table) {
    return tablesByOid.getOrDefault(table.root(), table).name();
  }

  /** The tables whose rows PostgreSQL checks against a foreign key when it makes this. */
  Set<String> tablesCheckedBy(Definition definition) {
    if (!definition.is("FK CONSTRAINT", "TABLE ATTACH")) {
      return Set.of();
    }
    Set<String> tables = new HashSet<>(tablesOf(definition));
    if (definition.is("TABLE ATTACH")) {
      tablesOf(definition).stream()
          .flatMap(name -> foreignKeysOf(rootOf(table(name).orElseThrow())).stream())
          .forEach(key -> tables.addAll(tablesOf(key)));
    }
    return tables;
  }

  Optional<Schema.Table> table(String name) {
    return Optional.ofNullable(tablesByName.get(name));
  }

  Schema.Table table(Definition definition) {
    return requireNonNull(tablesByOid.get(definition.oid()));
  }

  Definition definition(Schema.Table table) {
    return requireNonNull(tableDefinitions.get(table.oid()));
  }

  /** As SQL spells it, for an object whose name is one identifier. */
  static String qualifiedName(Definition definition) {
    String name = Sql.identifier(definition.name());
    return definition.schema().isEmpty() ? name : Sql.identifier(definition.schema()) + "." + name;
  }
}
