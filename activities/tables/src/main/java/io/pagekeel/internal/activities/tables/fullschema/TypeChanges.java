package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Follows the types and domains that differ. An enum gets its labels in place, and a domain its
 * constraints. A type that cannot steps aside, so that the source's can be created, and the columns
 * then change over to that.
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
    Definition present = target.definitions().counterpart(wanted).orElseThrow();
    String alter = "ALTER " + wanted.kind() + " " + Definitions.qualifiedName(wanted) + " ";
    List<String> changes =
        wanted.is("DOMAIN") ? domainChanges(present, wanted) : enumChanges(present, wanted);
    if (!changes.isEmpty()
        && target.attempt(
            wanted, changes.stream().map(change -> alter + change).collect(joining("; ")))) {
      target.expect(wanted);
      return;
    }
    target.attempt(wanted, alter + "RENAME TO " + Renames.asideName());
  }

  /** Empty if it lies over another type now. */
  private List<String> domainChanges(Definition present, Definition wanted) {
    Schema.Domain was = requireNonNull(target.definitions().schema().domains().get(present.oid()));
    Schema.Domain now =
        requireNonNull(target.source.definitions.schema().domains().get(wanted.oid()));
    return was.base().equals(now.base())
        ? Stream.concat(was.dropping().stream(), now.adding().stream()).toList()
        : List.of();
  }

  private List<String> enumChanges(Definition present, Definition wanted) {
    List<String> was = target.definitions().schema().enums().get(present.oid());
    List<String> now = target.source.definitions.schema().enums().get(wanted.oid());
    return was == null || now == null ? List.of() : labelChanges(was, now);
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
