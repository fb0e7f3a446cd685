package io.pagekeel.internal.activities.tables.fullschema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.SequenceValues;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Moves each of the target's sequences up to the source's. None goes back, since the application
 * may have drawn from it.
 */
record SequenceCopier(TargetSchema target) {

  /**
   * Returns a sentence for each that could not be set.
   *
   * @param advanced the sequences that are moved past the values of a copied column anyway
   */
  List<String> run(SequenceValues source, Set<String> advanced) {
    Set<List<String>> present =
        target.definitions().all().stream()
            .filter(definition -> definition.is("SEQUENCE"))
            .map(sequence -> List.of(sequence.schema(), sequence.name()))
            .collect(toSet());
    List<String> problems = new ArrayList<>();
    for (SequenceValues.Value value : source.values()) {
      if (present.contains(NamePattern.namesIn(value.name()))) {
        target
            .refusalOf(connection -> setting(value).run(connection))
            .ifPresent(
                cause ->
                    problems.add("the sequence " + value.name() + " could not be set: " + cause));
      }
    }
    for (String name : source.unreadable()) {
      if (present.contains(NamePattern.namesIn(name)) && !advanced.contains(name)) {
        problems.add(
            "the sequence "
                + name
                + " is not set, since the source's role may not read it. Grant it SELECT on that"
                + " sequence");
      }
    }
    return problems;
  }

  private static Sql setting(SequenceValues.Value value) {
    String name =
        NamePattern.namesIn(value.name()).stream().map(Sql::identifier).collect(joining("."));
    String query =
        """
        select setval(seqrelid, v, called) from %s, pg_sequence, (select %s::bigint, %s) source (v, called)
        where seqrelid = %s::regclass
          and (sign(seqincrement::numeric) * (v::numeric - last_value) > 0 or (v = last_value and called and not is_called))
        """;
    return Sql.format(
        query,
        name,
        Sql.of("?", Long.toString(value.lastValue())),
        value.isCalled(),
        Sql.of("?", name));
  }
}
