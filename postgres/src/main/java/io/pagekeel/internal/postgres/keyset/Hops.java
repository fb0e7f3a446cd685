package io.pagekeel.internal.postgres.keyset;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Walks a table's index in steps of {@code rows}, as far as {@code until}. */
public record Hops(KeysetSql table, @Nullable Key until, long rows) {
  /** The key at which each step from {@code start} ends, for {@code count} steps at most. */
  public List<Key> from(Connection connection, @Nullable Key start, int count) throws SQLException {
    List<Key> keys = new ArrayList<>();
    for (Key after = start; keys.size() < count; after = keys.get(keys.size() - 1)) {
      if (!keys.addAll(table.keys(connection, chain(after, count - keys.size())))) {
        break;
      }
    }
    return keys;
  }

  /** It ends at a key that holds a NULL, because what follows such a key takes other SQL. */
  private Sql chain(@Nullable Key after, int count) {
    List<String> last =
        IntStream.range(0, table.order().size()).mapToObj(i -> "hop.c" + i).toList();
    Edge previous = new Edge(last.stream().map(name -> Optional.of(Sql.of(name))).toList());
    return Sql.join(
        " union all ",
        List.of(
            table
                .nthKey(after, until, rows)
                .wrap("with recursive hop as (select *, 1 as n from (", ") k"),
            table
                .hop(previous, Edge.at(table.order(), until), rows)
                .wrap(
                    "select k.*, n + 1 from hop, lateral (",
                    ") k where n < "
                        + count
                        + last.stream().collect(joining(", ", " and num_nulls(", ") = 0"))
                        + ") select * from hop order by n")));
  }
}
