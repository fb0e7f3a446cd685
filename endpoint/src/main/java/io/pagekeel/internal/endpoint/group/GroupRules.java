package io.pagekeel.internal.endpoint.group;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.RuleCoverage;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Masking;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Expression;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a group leaves out of its tables.
 *
 * @param exclude the columns that are left out
 * @param where the condition for the rows of each table that a pattern matches
 */
public record GroupRules(
    List<NamePattern> exclude, Map<NamePattern, Mask> masks, Map<NamePattern, Expression> where) {

  /** Takes the names of a schema and a table, as do the other methods. */
  boolean excludes(List<String> table, String column) {
    return exclude.stream().anyMatch(pattern -> matches(pattern, table, column));
  }

  /** A name without a wildcard goes before a pattern. A column that is left out has no mask. */
  Optional<Mask> maskOf(List<String> table, String column) {
    if (masks.isEmpty() || excludes(table, column)) {
      return Optional.empty();
    }
    List<NamePattern> matching =
        masks.keySet().stream().filter(pattern -> matches(pattern, table, column)).toList();
    List<NamePattern> exact = matching.stream().filter(pattern -> !pattern.hasWildcard()).toList();
    List<NamePattern> deciding = exact.isEmpty() ? matching : exact;
    if (deciding.stream().map(masks::get).distinct().count() > 1) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"mask\" gives "
              + nameOf(table, column)
              + " different masks, through "
              + Joiner.on(" and ").join(deciding),
          "Name that column once, without a wildcard.");
    }
    return deciding.stream().findFirst().map(masks::get);
  }

  /** A row must pass the condition of every pattern that matches its table. */
  Optional<Expression> whereOf(List<String> table) {
    return where.entrySet().stream()
        .filter(rule -> rule.getKey().matcher().test(table))
        .map(Map.Entry::getValue)
        .reduce((one, other) -> new Expression("(" + one.text() + ") and (" + other.text() + ")"));
  }

  List<RuleCoverage.WhereRule> whereRulesOf(List<String> table) {
    return where.entrySet().stream()
        .filter(rule -> rule.getKey().matcher().test(table))
        .map(
            rule ->
                new RuleCoverage.WhereRule(
                    RuleCoverage.digest(rule.getKey().written()),
                    RuleCoverage.digest(rule.getValue().text())))
        .toList();
  }

  /** Takes the masking that has the secret. */
  DatasetSpec.Subset subsetOf(Relation relation, Masking secret) {
    List<String> table = NamePattern.namesIn(relation.name());
    List<String> excluded = new ArrayList<>();
    Map<String, Mask> masked = new LinkedHashMap<>();
    for (Column column : relation.columns()) {
      String name = Sql.identifier(column.name());
      if (excludes(table, column.name())) {
        excluded.add(name);
      }
      maskOf(table, column.name()).ifPresent(mask -> masked.put(name, mask));
    }
    return new DatasetSpec.Subset(whereOf(table).orElse(null), excluded, secret.of(masked));
  }

  /** A column as a rule would name it. */
  static String nameOf(List<String> table, String column) {
    return Stream.of(table.get(0), table.get(1), column)
        .map(NamePattern::exactly)
        .collect(joining("."));
  }

  private static boolean matches(NamePattern pattern, List<String> table, String column) {
    return pattern.matcher().test(List.of(table.get(0), table.get(1), column));
  }
}
