package io.pagekeel.internal.endpoint.dataset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SnapshotFacts;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.endpoint.fingerprint.RelationDescription;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshot;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.RelationVersion;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.KeyText;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import io.pagekeel.internal.postgres.value.Money;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a dataset that one caller's query stands for.
 *
 * @param instant null unless they are read under a held snapshot
 * @param version the relation's under that snapshot
 */
public record Selection(
    RelationDescription description,
    Dataset dataset,
    Scope scope,
    KeysetSql sql,
    @Nullable SnapshotFacts instant,
    @Nullable RelationVersion version) {
  static Selection of(
      RelationDescription description, Dataset dataset, Query query, Connection connection)
      throws SQLException {
    return new SelectionResolver(description, dataset, query, connection).resolve();
  }

  Selection under(HeldSnapshot snapshot, RelationVersion seen) {
    return new Selection(
        description, dataset, scope, sql, snapshot.facts(ChangeCounter.version(this, seen)), seen);
  }

  /**
   * Tells row-level security who is calling, and puts the operators of extension types in reach.
   */
  static Database.Session session(
      RelationDescription description, DatasetSpec spec, Identity caller) {
    Map<String, String> settings = new HashMap<>();
    settings.put(spec.tenancy().tenantSetting(), requireNonNullElse(caller.tenant(), ""));
    settings.put(spec.tenancy().environmentSetting(), requireNonNullElse(caller.environment(), ""));
    if (description.money() != null) {
      settings.put(Money.SETTING, description.money().locale());
    }
    return new Database.Session(settings, description.relation().typeSchemas())
        .withSecrets(spec.subset().masking().secrets());
  }

  public SourceFingerprint pin() {
    return requireNonNull(scope.pin());
  }

  /**
   * How many rows the planner expects, or 0 for a caller that may not see all the table's rows. The
   * statistics cover every tenant's, and a plan shows both this number and the ranges that it leads
   * to.
   */
  public long estimate(Connection connection) throws SQLException {
    if (scope().tenant() != null
        || scope().environment() != null
        || dataset.relation().rowSecurity()) {
      return 0;
    }
    return estimateForOperator(connection);
  }

  /** How many rows the planner expects, going by the statistics of the whole table. */
  public long estimateForOperator(Connection connection) throws SQLException {
    String plan =
        sql.unordered().wrap("explain ", "").list(connection, row -> row.getString(1)).get(0);
    Matcher rows = Pattern.compile(" rows=(\\d{1,18}) width=\\d+\\)$").matcher(plan);
    return rows.find() ? Long.parseLong(rows.group(1)) : 0;
  }

  /** Runs one of {@link KeysetSql}'s statements that select a key. */
  public Optional<Key> key(Connection connection, Sql statement) throws SQLException {
    return sql.key(connection, statement);
  }

  /** Refuses a key from a caller unless PostgreSQL can read it as the sort columns. */
  public void checkKey(Connection connection, String argument, Key key) throws SQLException {
    List<SortColumn> order = dataset.order();
    if (key.values().size() != order.size()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"" + argument + "\" needs one value for each of " + order,
          "Pass last_key or until from an earlier page, unchanged.");
    }
    for (int i = 0; i < order.size(); i++) {
      String value = key.values().get(i);
      if (value != null) {
        Column column = order.get(i).column();
        Filters.asColumn(connection, argument, column, List.of(KeyText.read(column, value)));
      }
    }
  }

  public long count(Connection connection, @Nullable Long atMost) throws SQLException {
    return Sql.format(
            "select count(*) from (%s limit %s) w",
            sql.unordered(), atMost == null ? "all" : atMost)
        .number(connection);
  }
}
