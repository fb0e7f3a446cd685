package io.pagekeel.internal.endpoint.group;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.BrokenKeys;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.postgres.catalogue.ForeignKey;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Expression;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the source's foreign keys that a group's rules would break in a copy. */
final class ForeignKeyChecks {
  private final GroupRules rules;
  private final Set<String> copied;
  private final Connection connection;

  ForeignKeyChecks(GroupRules rules, Collection<MatchedTable> tables, Connection connection) {
    this.rules = rules;
    this.copied = tables.stream().map(MatchedTable::qualifiedName).collect(toSet());
    this.connection = connection;
  }

  /** The two columns of a key hold the same values, so a mask on one alone would hide nothing. */
  void refuseOneSidedMasks() throws SQLException {
    for (ForeignKey key : ForeignKey.around(connection, copied)) {
      if (copied.contains(key.child()) && copied.contains(key.parent())) {
        for (int i = 0; i < key.columns().size(); i++) {
          refuseOneSidedMask(key, key.columns().get(i), key.referenced().get(i));
        }
      }
    }
  }

  private void refuseOneSidedMask(ForeignKey key, String column, String referenced) {
    List<String> child = NamePattern.namesIn(key.child());
    List<String> parent = NamePattern.namesIn(key.parent());
    Optional<Mask> ofChild = rules.maskOf(child, column);
    Optional<Mask> ofParent = rules.maskOf(parent, referenced);
    if (isOverwritten(child, column)
        || ofChild.equals(ofParent)
        || rules.excludes(parent, referenced)) {
      return;
    }
    throw ErrorCode.INVALID_CONFIGURATION.error(
        "the foreign key %s gives %s the values of %s, and the two are not masked alike"
            .formatted(
                Sql.identifier(key.name()),
                GroupRules.nameOf(child, column),
                GroupRules.nameOf(parent, referenced)),
        "Give both the same mask, or give the first the mask null.");
  }

  /** Whether the copy's column has nothing of the source's values. */
  private boolean isOverwritten(List<String> table, String column) {
    return rules.excludes(table, column)
        || rules.maskOf(table, column).filter(mask -> !mask.usesSecret()).isPresent();
  }

  /**
   * The keys by which a copied row points to a row that is not copied.
   *
   * @param withTablesLeftOut whether to look at the keys that point to tables outside the group
   */
  BrokenKeys findBroken(boolean withTablesLeftOut) throws SQLException {
    List<BrokenKeys.Key> broken = new ArrayList<>();
    for (ForeignKey key : ForeignKey.around(connection, copied)) {
      boolean parentIsCopied = copied.contains(key.parent());
      if (!parentIsCopied && !withTablesLeftOut) {
        continue;
      }
      // Empty if every row of the parent is copied.
      Optional<Expression> parentRows =
          parentIsCopied
              ? rules.whereOf(NamePattern.namesIn(key.parent()))
              : Optional.of(new Expression("false"));
      if (parentRows.isPresent() && isFollowed(key) && pointsOutside(key, parentRows.get())) {
        broken.add(
            new BrokenKeys.Key(
                key.name(),
                key.child(),
                key.columns(),
                key.parent(),
                key.referenced(),
                parentIsCopied));
      }
    }
    return new BrokenKeys(broken);
  }

  private boolean isFollowed(ForeignKey key) {
    List<String> child = NamePattern.namesIn(key.child());
    return key.readable()
        && copied.contains(key.child())
        && key.columns().stream().noneMatch(column -> isOverwritten(child, column));
  }

  /** A row that has no parent in the source either does not count. */
  private boolean pointsOutside(ForeignKey key, Expression parentRows) throws SQLException {
    Expression childRows =
        rules.whereOf(NamePattern.namesIn(key.child())).orElse(new Expression("true"));
    String query =
        """
        select from (select %s from %s t where %s) pagekeel_child
        where exists (select from %s t where %s and %s is not true) limit 1
        """;
    return Sql.format(
            query,
            Sql.identifiers(key.columns()),
            key.holder(),
            childRows.sql(),
            key.parent(),
            key.joins("pagekeel_child", "t"),
            parentRows.sql())
        .exists(connection);
  }
}
