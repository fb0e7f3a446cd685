package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.activities.tables.apply.ForeignKeyGraph;
import io.pagekeel.internal.activities.tables.fullschema.SourceSchema;
import io.pagekeel.internal.activities.tables.schema.SideBySide;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.TargetWhere;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.catalogue.Servers;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the {@link SyncPlan} of a run, and refuses one that must not begin. It changes nothing.
 */
final class SyncPlanner {
  private static final int TABLES_NAMED = 5;

  private final TableGroupJob group;
  private final GroupSettings settings;
  private final SourceTables source;
  private final @Nullable SourceSchema fullSchema;
  private final StartRequest start;
  private final List<String> notes;

  SyncPlanner(
      TableGroupJob group,
      SourceTables source,
      @Nullable SourceSchema fullSchema,
      StartRequest start) {
    this.fullSchema = fullSchema;
    this.group = group;
    this.settings = group.settings();
    this.source = source;
    this.start = start;
    this.notes = new ArrayList<>(source.notes());
  }

  SyncPlan outline() {
    checkWhere();
    boolean sameDatabase = source.server().shows(group.transact(Servers::identify));
    String schema = targetSchema();
    Map<SourceTables.Table, TableStatus.Member> members = new LinkedHashMap<>();
    Iterator<String> targets = targets(schema).iterator();
    for (SourceTables.Table table : source.tables()) {
      TableStatus.Member member =
          new TableStatus.Member(table.qualifiedName(), table.dataset(), targets.next());
      // The copies that an earlier run made there are no tables to copy.
      boolean isCopy = sameDatabase && settings.table() == null && table.schema().equals(schema);
      if (!isCopy) {
        members.put(table, member);
      }
    }
    refuseEmptyGroup(members.size());
    settings
        .maxDelete()
        .refuseUnknownTables(
            members.values().stream()
                .flatMap(member -> Stream.of(member.table(), member.target()))
                .toList());
    if (sameDatabase && settings.writes()) {
      refuseOwnSource(members.values());
    }

    Map<String, List<String>> sourcesByTarget =
        members.values().stream()
            .collect(
                groupingBy(
                    TableStatus.Member::target, mapping(TableStatus.Member::table, toList())));
    StoredProtections protections = StoredProtections.read(group, source);
    TableSyncPlanner tablePlanner =
        new TableSyncPlanner(
            group,
            source,
            protections,
            fullSchema,
            schema,
            start,
            sourcesByTarget.keySet(),
            sameDatabase);
    List<TableSyncPlan> tables =
        SideBySide.map(
            List.copyOf(members.entrySet()),
            entry -> {
              List<String> sharing = requireNonNull(sourcesByTarget.get(entry.getValue().target()));
              return sharing.size() > 1
                  ? TableSyncPlan.failed(
                      entry.getKey(), entry.getValue(), collision(sharing, entry.getValue()))
                  : tablePlanner.outline(entry.getKey(), entry.getValue());
            });
    if (!tablePlanner.knewAnyCopy()) {
      refuseForeignRows(tables);
    }

    List<ForeignKey> keys =
        group.transact(connection -> ForeignKey.around(connection, sourcesByTarget.keySet()));
    if (settings.writes()) {
      refuseCyclesWithRules(List.copyOf(sourcesByTarget.keySet()), keys);
    }
    if (fullSchema == null) {
      noteCreations(tables);
    } else {
      notes.addAll(fullSchema.notes());
    }
    return new SyncPlan(
        tables,
        keys,
        fullSchema == null ? former(sourcesByTarget.keySet()) : List.of(),
        notes,
        source.server().database(),
        protections,
        fullSchema);
  }

  /** Null if each table keeps its own. */
  private @Nullable String targetSchema() {
    if (settings.schema() == null && settings.table() == null) {
      return null;
    }
    String name =
        new TargetTable(
                group.database(), requireNonNullElse(settings.table(), settings.schema() + ".t"))
            .name();
    return group.transact(
        connection -> Sql.of("select (parse_ident(?))[1]", name).text(connection));
  }

  /** The full name of each table's copy. */
  private List<String> targets(@Nullable String schema) {
    if (settings.table() != null && source.tables().size() > 1) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the job's dataset is a group of tables, and its sink is one table",
          "Give it a \"schema\" under \"to\", or none, in place of the \"table\".");
    }
    if (settings.table() != null) {
      return List.of(new TargetTable(group.database(), settings.table()).name());
    }
    List<List<String>> names =
        source.tables().stream()
            .map(table -> List.of(requireNonNullElse(schema, table.schema()), table.name()))
            .toList();
    Sql quoted =
        Sql.of(
            "select format('%I.%I', name ->> 0, name ->> 1) from jsonb_array_elements(?::jsonb)"
                + " with ordinality n (name, place) order by place",
            Json.write(names));
    return group.transact(connection -> quoted.list(connection, row -> row.getString(1)));
  }

  private void refuseEmptyGroup(int tables) {
    if (tables == 0) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the source has no table to copy"
              + source.notes().stream().map(note -> "; " + note).collect(joining()),
          "Check the source's database, and the patterns under \"tables\" and \"except\" (--tables,"
              + " --except).");
    }
  }

  private void refuseOwnSource(Collection<TableStatus.Member> members) {
    Set<String> sources = members.stream().map(TableStatus.Member::table).collect(toSet());
    for (TableStatus.Member member : members) {
      if (sources.contains(member.target())) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the target " + member.target() + " is a table of the job's own source",
            "Name another database, or a \"schema\" (--schema) for the copies.");
      }
    }
  }

  private static PagekeelException collision(List<String> sources, TableStatus.Member member) {
    return ErrorCode.INVALID_CONFIGURATION.error(
        String.join(" and ", sources) + " would have one copy, " + member.target(),
        "Leave one out with \"except\" (--except), or let each keep its schema.");
  }

  /** The two databases may have been swapped, so not even a missing table is created. */
  private static void refuseForeignRows(List<TableSyncPlan> tables) {
    List<PagekeelException> foreign =
        tables.stream()
            .map(TableSyncPlan::problem)
            .filter(Objects::nonNull)
            .filter(problem -> problem.code() == ErrorCode.TARGET_NOT_EMPTY)
            .toList();
    if (foreign.isEmpty()) {
      return;
    }
    String named =
        foreign.stream()
            .limit(TABLES_NAMED)
            .map(PagekeelException::getMessage)
            .collect(joining("; "));
    String others =
        foreign.size() > TABLES_NAMED
            ? "; so do " + (foreign.size() - TABLES_NAMED) + " more tables"
            : "";
    throw ErrorCode.TARGET_NOT_EMPTY.error(
        "nothing was changed, because " + named + others, foreign.get(0).nextStep());
  }

  /**
   * A cycle is loaded by one statement, and PostgreSQL lets no table with rules be part of such a
   * statement.
   */
  private void refuseCyclesWithRules(List<String> targets, List<ForeignKey> keys) {
    if (settings.triggers() == GroupSettings.Triggers.SKIP) {
      return;
    }
    for (List<String> cycle : new ForeignKeyGraph(targets, keys).cycles()) {
      Sql ruled =
          Sql.of(
              "select ev_class::regclass::text from pg_rewrite where ev_type <> '1' and ev_class in"
                  + " (select to_regclass(jsonb_array_elements_text(?::jsonb)))",
              Json.write(cycle));
      Optional<String> table =
          group.transact(connection -> ruled.first(connection, row -> row.getString(1)));
      if (table.isPresent()) {
        throw ErrorCode.TARGET_MISMATCH.error(
            "the foreign keys of "
                + String.join(", ", cycle)
                + " form a cycle that cannot be loaded, because "
                + table.get()
                + " has rules",
            "Drop those rules or one of those keys, or use \"triggers: skip\" (--triggers skip).");
      }
    }
  }

  private void noteCreations(List<TableSyncPlan> tables) {
    long created = tables.stream().filter(table -> table.change().creates()).count();
    if (created > 0) {
      notes.add(
          "the target lacked "
              + created
              + " of the tables. They are created with their schemas, enums, domains, columns and"
              + " primary keys, and nothing else: no other index or constraint, and no default,"
              + " sequence, view or trigger. For those, use --full-schema (\"full_schema: true\")");
    }
  }

  private List<TableStatus.Member> former(Set<String> targets) {
    Set<TableStatus.Member> known = new LinkedHashSet<>();
    group
        .ledger()
        .group()
        .ifPresent(
            last -> {
              known.addAll(last.former());
              requireNonNull(last.status().tables()).forEach(table -> known.add(table.member()));
            });
    List<TableStatus.Member> former =
        known.stream()
            .filter(member -> !targets.contains(member.target()))
            .filter(this::hasCopy)
            .toList();
    former.forEach(
        member ->
            notes.add(
                member.table()
                    + " was dropped from the source, or no longer matches; its copy "
                    + member.target()
                    + " is kept"));
    return former;
  }

  private boolean hasCopy(TableStatus.Member member) {
    return group.transact(
        connection ->
            Sql.of("select where to_regclass(?) is not null", member.target()).exists(connection));
  }

  /** A {@code where} that the job cannot follow is refused before any copy is made. */
  private void checkWhere() {
    for (SourceTables.Table table : source.tables()) {
      if (table.sliced()) {
        TableLayout layout =
            CopyLayout.of(
                group, table, group.source().member(table.dataset()).describe(ReadMode.BY_KEY));
        if (settings.compares() || settings.replaces()) {
          TargetWhere.checkSource(layout);
        }
      }
    }
  }
}
