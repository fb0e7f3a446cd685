package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Follows the types and domains that differ. An enum gets new labels in place. Any other type steps
 * aside, so that the source's can be created, and the columns then change over to that.
 */
record TypeChanges(TargetSchema target) {

  /** A type that is built on one that has stepped aside differs only then. */
  void run() {
    Set<Definition> tried = new HashSet<>();
    while (true) {
      List<Definition> differing =
          target.source.definitions.all().stream()
              .filter(
                  wanted ->
                      wanted.is("TYPE", "DOMAIN")
                          && target.definitions().has(wanted)
                          && !target.isCurrent(wanted))
              .filter(tried::add)
              .toList();
      if (differing.isEmpty()) {
        return;
      }
      differing.forEach(this::follow);
      target.refresh();
    }
  }

  private void follow(Definition wanted) {
    String alter = "ALTER TYPE " + Definitions.qualifiedName(wanted);
    List<String> labels = target.source.definitions.schema().enums().get(wanted.oid());
    List<String> present =
        target
            .definitions()
            .schema()
            .enums()
            .get(target.definitions().counterpart(wanted).orElseThrow().oid());
    List<String> changes =
        labels == null || present == null ? List.of() : labelChanges(present, labels);
    if (changes.isEmpty()) {
      target.attempt(wanted, alter + " RENAME TO " + Renames.asideName());
    } else {
      target.attempt(
          wanted, changes.stream().map(change -> alter + " " + change).collect(joining("; ")));
    }
  }

  /** Empty unless labels were only added, or only renamed. */
  private static List<String> labelChanges(List<String> present, List<String> wanted) {
    if (wanted.stream().filter(present::contains).toList().equals(present)) {
      return additions(present, wanted);
    }
    if (present.size() != wanted.size()) {
      return List.of();
    }
    List<String> renames = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      if (!present.contains(wanted.get(i))) {
        renames.add(
            "RENAME VALUE " + Sql.literal(present.get(i)) + " TO " + Sql.literal(wanted.get(i)));
      } else if (!present.get(i).equals(wanted.get(i))) {
        return List.of();
      }
    }
    return renames;
  }

  private static List<String> additions(List<String> present, List<String> wanted) {
    List<String> additions = new ArrayList<>();
    String place = " BEFORE " + Sql.literal(present.get(0));
    for (String label : wanted) {
      if (!present.contains(label)) {
        additions.add("ADD VALUE " + Sql.literal(label) + place);
      }
      place = " AFTER " + Sql.literal(label);
    }
    return additions;
  }
}
