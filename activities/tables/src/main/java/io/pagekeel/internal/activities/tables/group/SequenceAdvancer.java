package io.pagekeel.internal.activities.tables.group;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Moves the sequences that the copies' columns own or draw from past the values in those columns.
 */
record SequenceAdvancer(TableGroupJob group) {
  private static final String ALL =
      """
      select distinct format('%I.%I', sn.nspname, s.relname), format('%I.%I', tn.nspname, t.relname),
        a.attname, q.seqincrement > 0,
        has_schema_privilege(sn.oid, 'usage') and has_sequence_privilege(q.seqrelid, 'select'),
        has_sequence_privilege(q.seqrelid, 'update'), q.seqmin, q.seqmax
      from (select refobjid as relation, refobjsubid as attnum, objid as sequence from pg_depend
            where classid = 'pg_class'::regclass and refclassid = classid and deptype in ('a', 'i')
            union
            select d.adrelid, d.adnum, p.refobjid from pg_attrdef d join pg_depend p
              on p.classid = 'pg_attrdef'::regclass and p.objid = d.oid and p.refclassid = 'pg_class'::regclass) link
      join pg_sequence q on q.seqrelid = link.sequence
      join pg_class s on s.oid = q.seqrelid
      join pg_namespace sn on sn.oid = s.relnamespace
      join pg_attribute a on a.attrelid = link.relation and a.attnum = link.attnum
      join pg_type y on y.oid = a.atttypid and y.typcategory = 'N'
      join pg_class t on t.oid = coalesce(pg_partition_root(link.relation), link.relation)
      join pg_namespace tn on tn.oid = t.relnamespace
      """;

  /** A sequence, and one column that it gives values to. */
  private record Link(
      String sequence,
      String table,
      String column,
      boolean ascending,
      boolean readable,
      boolean settable,
      long min,
      long max) {}

  /** Adds to the notes, which are by the name of a copy. Returns the sequences of those copies. */
  Set<String> advance(Set<String> copies, Map<String, List<String>> notes) {
    List<Link> links =
        group.transact(connection -> Sql.of(ALL).list(connection, SequenceAdvancer::link));
    for (Link link : links) {
      if (copies.contains(link.table())) {
        group
            .transact(group.onAllRowsOf(link.table(), connection -> advance(connection, link)))
            .ifPresent(
                note -> notes.computeIfAbsent(link.table(), unused -> new ArrayList<>()).add(note));
      }
    }
    return links.stream()
        .filter(link -> copies.contains(link.table()))
        .map(Link::sequence)
        .collect(toSet());
  }

  private static Link link(ResultSet row) throws SQLException {
    return new Link(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getBoolean(4),
        row.getBoolean(5),
        row.getBoolean(6),
        row.getLong(7),
        row.getLong(8));
  }

  /**
   * Returns a note if it could not. A value outside the sequence's range is none that it could
   * give.
   */
  private static Optional<String> advance(Connection connection, Link link) throws SQLException {
    String column = Sql.identifier(link.column());
    Sql furthest =
        Sql.format(
            "select v::bigint from (select %s(%s) as v from %s where %s between %s and %s) m where"
                + " v is not null",
            link.ascending() ? "max" : "min", column, link.table(), column, link.min(), link.max());
    Optional<Long> value = furthest.first(connection, row -> row.getLong(1));
    if (value.isEmpty()) {
      return Optional.empty();
    }
    String behind =
        "from %s where last_value %s %d or (last_value = %3$d and not is_called)"
            .formatted(link.sequence(), link.ascending() ? "<" : ">", value.get());
    if (link.readable() && !Sql.of("select " + behind).exists(connection)) {
      return Optional.empty();
    }
    String statement =
        "select setval(" + Sql.literal(link.sequence()) + ", " + value.get() + ") " + behind;
    if (!link.readable() || !link.settable()) {
      return Optional.of(
          "the role may not read and set the sequence "
              + link.sequence()
              + ". As its owner, run: "
              + statement);
    }
    Sql.of(statement).run(connection);
    return Optional.empty();
  }
}
