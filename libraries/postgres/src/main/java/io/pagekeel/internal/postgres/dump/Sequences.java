package io.pagekeel.internal.postgres.dump;

import com.google.common.collect.Lists;
import io.pagekeel.internal.contract.SequenceValues;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.ArrayList;
import java.util.List;

/** Reads how far a database's sequences have come. No snapshot applies to that. */
public final class Sequences {
  private static final int AT_ONCE = 200;

  private static final String ALL =
      """
      select format('%I.%I', nspname, relname), has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')
      from pg_class c join pg_namespace n on n.oid = relnamespace
      where relkind = 'S' and nspname !~ '^(pg_|pagekeel_ledger$)'
        and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
      order by 1
      """;

  private Sequences() {}

  public static SequenceValues read(Database database) {
    List<String> readable = new ArrayList<>();
    List<String> unreadable = new ArrayList<>();
    database.transact(
        Database.Session.PLAIN,
        tx ->
            Sql.of(ALL)
                .list(
                    tx.connection(),
                    row -> (row.getBoolean(2) ? readable : unreadable).add(row.getString(1))));
    List<SequenceValues.Value> values = new ArrayList<>();
    for (List<String> some : Lists.partition(readable, AT_ONCE)) {
      Sql query =
          Sql.join(
              " union all ",
              some.stream()
                  .map(name -> Sql.of("select ?::text, last_value, is_called from " + name, name))
                  .toList());
      values.addAll(
          database.transact(
              Database.Session.PLAIN,
              tx ->
                  query.list(
                      tx.connection(),
                      row ->
                          new SequenceValues.Value(
                              row.getString(1), row.getLong(2), row.getBoolean(3)))));
    }
    return new SequenceValues(values, unreadable);
  }
}
