package io.pagekeel.internal.activities.tables.reconcile;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.TableMapping;
import io.pagekeel.internal.activities.tables.write.TargetRowSecurity;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.TargetUse;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;

/**
 * The table that an API's items are compared with.
 *
 * @param match the columns by which an item finds its row; empty for the table's key
 */
record ItemsTable(TargetTable table, List<String> match, WritePolicy policy) {

  /** Names all that keeps it from being compared. */
  TableMapping fitting(Scope scope) {
    String name = table.name();
    return table
        .database()
        .transact(
            TableLedger.UNHURRIED,
            tx -> {
              Connection connection = tx.connection();
              TableLayout layout =
                  scope.layout().withKey(key(Catalogue.read(connection, name), scope.layout()));
              TableMapping target =
                  TableMapping.of(connection, name, layout, TargetUse.CORRECT)
                      .reachingItsTypes(connection);
              if (!policy.acceptsRowSecurity()) {
                TargetRowSecurity.refuseHiddenRows(connection, target.table(), scope);
              }

              return target;
            });
  }

  private List<String> key(Relation relation, TableLayout items) {
    Optional<String> unmapped =
        match.stream().filter(column -> !items.names().contains(column)).findFirst();
    if (unmapped.isPresent()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "\"match\" names "
              + Sql.identifier(unmapped.get())
              + ", which is not among the job's \"columns\"",
          Suggestions.suggest(unmapped.get(), items.names()));
    }
    if (!match.isEmpty()) {
      return match;
    }
    return relation.uniqueKeys().stream()
        .map(Relation.UniqueKey::columns)
        .filter(items.names()::containsAll)
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.INVALID_CONFIGURATION.error(
                    "the job's \"columns\" have no key of "
                        + relation.name()
                        + ", so its rows cannot be matched with the API's items",
                    "Map the key too, or name the columns to match on with \"match\" under"
                        + " \"to\"."));
  }

  /** Differs if an unfinished pass would be compared with another table. */
  static String identity(TableMapping target) {
    return target.table().oid() + "/items";
  }
}
