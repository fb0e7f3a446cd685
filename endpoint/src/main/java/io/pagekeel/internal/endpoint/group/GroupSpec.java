package io.pagekeel.internal.endpoint.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A dataset that stands for every table which matches its patterns.
 *
 * @param shared what all its tables have in common. Its table and its {@code changed_at} column are
 *     empty
 * @param changedAt a table is stamped by the first of these columns that it has
 * @param servesSchema whether its clients may read the definitions of its whole database
 */
public record GroupSpec(
    DatasetSpec shared,
    List<NamePattern> tables,
    List<NamePattern> except,
    GroupRules rules,
    List<String> changedAt,
    boolean servesSchema) {
  /** Leaves room in a tool's name for that of a table. */
  public static final int MAX_NAME_LENGTH = 40;

  private static final int MAX_MEMBER_NAME_LENGTH = 59;
  private static final int HASH_LENGTH = 10;
  private static final String SEPARATOR = "__";

  public String name() {
    return shared.name();
  }

  /** A group holds tables that nobody has looked at, so by default no agent sees it. */
  public boolean allows(Identity caller) {
    if (shared.access().clients().isEmpty()) {
      return caller.bulk() && caller.tenant() == null;
    }
    return shared.access().allows(caller);
  }

  public boolean mayHave(String dataset) {
    return dataset.startsWith(name() + SEPARATOR);
  }

  /** Such as {@code app__orders} or {@code app__sales__orders}. Any unusual name ends in a hash. */
  String memberName(String schema, String table) {
    String parts = schema.equals("public") ? table : schema + SEPARATOR + table;
    String name = name() + SEPARATOR + parts;
    String plain = "[a-z0-9]+(_[a-z0-9]+)*";
    if (schema.matches(plain) && table.matches(plain) && name.length() <= MAX_MEMBER_NAME_LENGTH) {
      return name;
    }
    String stem = name.replaceAll("[^\\w-]", "_");
    int room = MAX_MEMBER_NAME_LENGTH - HASH_LENGTH - 1;
    return stem.substring(0, Math.min(stem.length(), room))
        + "-"
        + Digests.id(schema, table).substring(0, HASH_LENGTH);
  }

  /** The dataset of one of its tables. A table without a key is read from one instant. */
  DatasetSpec member(String name, Relation relation) {
    boolean keyless = relation.uniqueKeys().stream().allMatch(Relation.UniqueKey::nullable);
    Consistency consistency = keyless ? Consistency.MATERIALIZED : shared.consistency();
    DatasetSpec.Changes changes =
        stamp(relation)
            .filter(found -> !keyless && found.fits(relation.column(found.column())))
            .orElse(null);
    return new DatasetSpec(
        name,
        shared.database(),
        relation.from(),
        shared.description(),
        List.of(),
        rules.subsetOf(relation, shared.subset().masking()),
        List.of(),
        List.of(),
        shared.tenancy(),
        consistency,
        Map.of(),
        QueryOptions.NONE,
        shared.access(),
        changes);
  }

  /** The first of {@link #changedAt} that the table has, whether or not its type fits. */
  Optional<DatasetSpec.Changes> stamp(Relation relation) {
    for (String wanted : changedAt) {
      Optional<Column> column = relation.findColumn(wanted);
      if (column.isPresent()) {
        DatasetSpec.Changes usual = requireNonNull(shared.changes());
        return Optional.of(
            new DatasetSpec.Changes(
                Sql.identifier(column.get().name()), usual.margin(), usual.zone()));
      }
    }
    return Optional.empty();
  }
}
