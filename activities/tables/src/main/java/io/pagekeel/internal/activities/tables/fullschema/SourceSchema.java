package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.contract.SourceTables;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The source's definitions, and which of its tables have their rows copied. */
public final class SourceSchema {
  final Definitions definitions;
  final String database;
  private final Map<Long, SourceTables.Table> copied = new HashMap<>();

  /** What must exist before some table can be created or attached. */
  private final Set<Definition> neededByTables = new HashSet<>();

  /** Throws if the copy could not have this schema. */
  public SourceSchema(Schema schema, SourceTables source) {
    this.definitions = new Definitions(schema);
    this.database = source.server().database();
    for (SourceTables.Table table : source.tables()) {
      if (table.problem() == null) {
        requireCreatable(table);
        copied.put(table.oid(), table);
      }
    }
    definitions.all().stream()
        .filter(definition -> definition.is("TABLE", "TABLE ATTACH"))
        .forEach(this::addNeeds);
  }

  private void addNeeds(Definition definition) {
    for (Definition needed : definitions.needs(definition)) {
      if (neededByTables.add(needed)) {
        addNeeds(needed);
      }
    }
  }

  private void requireCreatable(SourceTables.Table table) {
    Schema.Table whole =
        definitions
            .table(table.qualifiedName())
            .orElseThrow(
                () ->
                    ErrorCode.INVALID_CONFIGURATION.error(
                        "pg_dump cannot write "
                            + table.qualifiedName()
                            + ", since the role may read only some of its columns, or it has just"
                            + " been made",
                        "Grant the role SELECT on the whole table, and run the job again. Or leave"
                            + " the table out with \"except\" (--except)."));
    for (Schema.Column column : whole.columns()) {
      if (table.withheld().containsKey(column.name())
          && column.required()
          && !column.hasDefault()) {
        String name = table.qualifiedName() + "." + NamePattern.exactly(column.name());
        String mask =
            column.type().matches("text|character.*|.*citext|uuid|bytea") ? "hash" : "value:TEXT";
        throw ErrorCode.INVALID_CONFIGURATION.error(
            name
                + " is left out, but it is NOT NULL and has no default, so the full schema needs a"
                + " value for it",
            "Mask it instead, with --mask "
                + name
                + "="
                + mask
                + " (\"mask\"), and take it out of \"exclude\" (--exclude).");
      }
    }
  }

  public String version() {
    return definitions.schema().version();
  }

  public List<String> notes() {
    return definitions.schema().notes();
  }

  /** The statements that create a copied table, without its indexes and keys. */
  public String creation(SourceTables.Table table) {
    return definitions.definition(definitions.table(table.qualifiedName()).orElseThrow()).create();
  }

  /** How its rows are read, if they are copied. A partition's are read through its root. */
  Optional<SourceTables.Table> copyOf(Schema.Table table) {
    return Optional.ofNullable(copied.get(table.root()));
  }

  boolean holdsCopiedRows(Definition definition) {
    return definition.is("TABLE") && copyOf(definitions.table(definition)).isPresent();
  }

  /**
   * Whether it is a table that the run creates out of readers' sight, and fills by COPY alone. Any
   * other is created in its place, and gets its rows as an existing copy does.
   */
  boolean isLoadedAside(Definition definition) {
    if (!holdsCopiedRows(definition) || neededByTables.contains(definition)) {
      return false;
    }
    Schema.Table table = definitions.table(definition);
    Set<String> excluded = copyOf(table).orElseThrow().withheld().keySet();
    return table.root() == table.oid()
        && table.columns().stream()
            .allMatch(column -> fitsCopyAlone(column, excluded.contains(column.name())));
  }

  /** COPY cannot name a generated column, and a default may come only after its table. */
  private static boolean fitsCopyAlone(Schema.Column column, boolean isExcluded) {
    if (column.inherited()) {
      return false;
    }
    return column.generated().isEmpty() ? !(isExcluded && column.hasDefault()) : isExcluded;
  }
}
