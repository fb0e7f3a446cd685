package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.dump.TableProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says how the target's definitions differ from the source's, as they were last read. */
record SchemaDifferences(TargetSchema target) {
  private static final int NAMED = 5;

  /**
   * A sentence for each of the source's that the target lacks or has otherwise, and for each that
   * it should have dropped.
   */
  List<String> remaining() {
    Definitions source = target.source.definitions;
    List<String> found = new ArrayList<>();
    for (String table : source.schema().unreadable()) {
      if (target.definitions().table(table).isEmpty()) {
        found.add(
            "the table "
                + table
                + " could not be created, since pg_dump writes only the tables that the source's"
                + " role may read. In the source, run: GRANT SELECT ON "
                + table
                + " TO that role, with USAGE on the schema; its rows are still left out. Or create"
                + " it in the target yourself");
      }
    }
    for (Definition wanted : source.all()) {
      // What only lacks something else says nothing new.
      if (!target.isCurrent(wanted)
          && source.needs(wanted).stream().allMatch(target.definitions()::has)) {
        found.add(describe(wanted));
      }
    }
    for (Definition present : target.definitions().all()) {
      if (!source.has(present) && target.isOwn(present) && !isPartOfOther(present)) {
        found.add(
            present
                + " is no longer in the source, and was not dropped: "
                + target.failure(present).orElse("it holds rows that the job did not write")
                + ". Drop it from the target");
      }
    }
    return found;
  }

  private String describe(Definition wanted) {
    Optional<Definition> table = target.source.definitions.tableOf(wanted);
    if (wanted.is(TableProperties.LAYOUT) && table.isPresent()) {
      String name = target.source.definitions.table(table.get()).name();
      String what =
          wanted.name().equals(table.get().name())
              ? " has other columns, another order of them, or other partitioning than the source's"
              : " computes the column "
                  + wanted.name().substring(table.get().name().length()).strip()
                  + " otherwise than the source's";
      return "the table "
          + name
          + what
          + target.failure(table.get()).map(cause -> ": " + cause).orElse("")
          + ". Save any values that only the target has, and run: DROP TABLE "
          + name
          + " CASCADE; the next run makes it anew";
    }
    String cause = target.failure(wanted).map(failure -> ": " + failure).orElse("");
    if (target.definitions().has(wanted)) {
      return wanted
          + " differs from the source's, and could not be replaced"
          + cause
          + ". Drop it from the target, and the next run makes it anew";
    }
    return wanted + " could not be created" + cause + ". Each run tries again";
  }

  /** Whether it belongs to something else that only the target has. */
  private boolean isPartOfOther(Definition present) {
    return !present.is("TABLE")
        && target.definitions().needs(present).stream()
            .anyMatch(needed -> !target.source.definitions.has(needed));
  }

  /** What the target has of its own. That is no difference, since the application may need it. */
  List<String> notes() {
    Definitions present = target.definitions();
    List<String> own =
        present.all().stream()
            .filter(
                definition ->
                    !target.isOwn(definition)
                        && !isPartOfOther(definition)
                        && !definition.is("COMMENT"))
            .map(Definition::toString)
            .toList();
    List<String> filled =
        target.source.definitions.schema().tables().stream()
            .filter(table -> table.root() == table.oid() && target.source.copyOf(table).isEmpty())
            .flatMap(table -> present.table(table.name()).stream())
            .filter(target::hasRows)
            .map(Schema.Table::name)
            .toList();
    return Stream.of(
            note("the target keeps what only it has: ", own),
            note("the target keeps the rows of tables that the job leaves out: ", filled))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<String> note(String beginning, List<String> names) {
    if (names.isEmpty()) {
      return Optional.empty();
    }
    String others = names.size() > NAMED ? ", and " + (names.size() - NAMED) + " more" : "";
    return Optional.of(beginning + names.stream().limit(NAMED).collect(joining(", ")) + others);
  }

  /** The statements for what differs now. A run has more, such as those that alter columns. */
  List<String> statements() {
    List<String> statements = new ArrayList<>();
    for (Definition present : Lists.reverse(target.definitions().all())) {
      if (!target.source.definitions.has(present) && target.isOwn(present)) {
        Statements.dropping(present).ifPresent(statements::add);
      }
    }
    for (Definition wanted : target.source.definitions.all()) {
      boolean comesWithItsTable =
          TableProperties.isOne(wanted)
              && target
                  .source
                  .definitions
                  .tableOf(wanted)
                  .filter(target.definitions()::has)
                  .isEmpty();
      if (!target.isCurrent(wanted) && !wanted.is(TableProperties.LAYOUT) && !comesWithItsTable) {
        statements.add(wanted.create());
      }
    }
    return statements.stream().map(statement -> statement.replaceFirst(";$", "")).toList();
  }
}
