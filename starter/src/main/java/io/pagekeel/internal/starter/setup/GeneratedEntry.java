package io.pagekeel.internal.starter.setup;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.endpoint.check.DatasetCheck;
import io.pagekeel.internal.endpoint.check.Finding;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Masking;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Reference;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.catalogue.TableFacts;
import io.pagekeel.internal.postgres.database.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a first configuration says about one table.
 *
 * @param tools how many it has under {@code tools: each}; 0 if the entry is a comment that says why
 *     agents do not get the table
 * @param secrets the columns that no job or agent gets
 * @param allSecret whether none gets the table at all
 */
record GeneratedEntry(String yaml, int tools, List<Column> secrets, boolean allSecret) {
  static final Identity AGENT = new Identity("agent", null, null, false);

  /**
   * Takes the table's name as SQL spells it, its foreign keys, and whether the file also has a
   * mirror.
   */
  static GeneratedEntry of(
      String name,
      String table,
      Relation relation,
      List<Reference> references,
      Database database,
      boolean besideMirror) {
    List<Column> secrets = SecretColumns.of(relation);
    List<String> excluded = secrets.stream().map(GeneratedDataset::spelled).toList();
    List<String> lines = new ArrayList<>(besideMirror ? List.of("database: main") : List.of());
    lines.add("table: " + YamlText.scalar(table));
    boolean isView = ViewReview.isView(relation);
    if (isView) {
      lines.add("# A view has no key, so each listing reads it once and pages through a copy.");
      lines.add("consistency: materialized");
    }
    if (!secrets.isEmpty()) {
      lines.add("# Left out, because each is named like a password, a key or a token.");
      lines.add("exclude: " + YamlText.list(excluded));
    }
    if (isIdentifiedBySecret(relation, secrets)) {
      String reason =
          "Left out: the rows of "
              + relation.name()
              + " are identified by a column that is named like a secret";
      return new GeneratedEntry(
          comment(reason, "To serve its other columns, use this entry.", name, lines),
          0,
          secrets,
          true);
    }

    Consistency consistency = isView ? Consistency.MATERIALIZED : Consistency.BOUNDED;
    DatasetSpec spec =
        DatasetSpec.of(name, "main", table, List.of(), List.of(), List.of(), consistency)
            .narrowedTo(new DatasetSpec.Subset(null, excluded, Masking.NONE));
    ServedDataset served = new ServedDataset(spec, database);
    Optional<ViewReview.Objection> objection = isView ? ViewReview.of(served) : Optional.empty();
    if (objection.isPresent()) {
      String reason = "Left out: " + objection.get().reason();
      return new GeneratedEntry(
          comment(reason, objection.get().nextStep(), name, lines), 0, secrets, false);
    }
    List<Finding> obstacles = DatasetCheck.run(served, List.of(AGENT), false);
    if (!obstacles.isEmpty()) {
      Finding first = obstacles.get(0);
      boolean mirrored = besideMirror && (relation.kind() == 'r' || relation.kind() == 'p');
      String reason =
          (mirrored ? "Not served to agents, but a part of the mirror: " : "Left out: ")
              + first.message();
      String nextStep = first.nextStep().replaceAll(" \\(--[^)]*\\)", "");
      return new GeneratedEntry(comment(reason, nextStep, name, lines), 0, secrets, false);
    }
    TableFacts facts =
        database.transact(Database.Session.PLAIN, tx -> TableFacts.of(tx.connection(), relation));
    GeneratedDataset generated = new GeneratedDataset(served.current(), facts, references);
    lines.addAll(generated.lines());
    return new GeneratedEntry(
        entry("  ", name, lines), generated.aggregates() ? 2 : 1, secrets, false);
  }

  boolean served() {
    return tools > 0;
  }

  private static boolean isIdentifiedBySecret(Relation table, List<Column> secrets) {
    List<String> key =
        table.uniqueKeys().isEmpty() ? List.of() : table.uniqueKeys().get(0).columns();
    return secrets.stream().map(Column::name).anyMatch(key::contains)
        || (!secrets.isEmpty() && secrets.containsAll(table.columns()));
  }

  private static String comment(String reason, String nextStep, String name, List<String> lines) {
    return "\n  # "
        + YamlText.escaped(reason)
        + ".\n  # "
        + YamlText.escaped(nextStep)
        + "\n"
        + entry("  # ", name, lines);
  }

  private static String entry(String indent, String name, List<String> lines) {
    return indent
        + YamlText.scalar(name)
        + ":\n"
        + lines.stream().map(line -> indent + "  " + line + "\n").collect(joining());
  }
}
