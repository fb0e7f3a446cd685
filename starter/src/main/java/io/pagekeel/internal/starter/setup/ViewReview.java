package io.pagekeel.internal.starter.setup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides whether a first configuration may serve a view. A view can give a secret another name,
 * and each listing of it computes all its rows. Nothing here runs the view.
 */
final class ViewReview {
  private static final long MAX_ROWS = 100_000;

  /** In the planner's units. It is about what reading twenty million rows costs. */
  private static final long MAX_COST = 1_000_000;

  private static final Pattern ESTIMATE =
      Pattern.compile("\\.\\.([\\d.]+) rows=(\\d+) width=\\d+\\)$");

  // The rules of the view and of those beneath it, and the functions and operators that they call.
  private static final String USED =
      """
      with recursive used(class, oid, attnum) as (
        select 'pg_class'::regclass::oid, ?::oid, 0
        union
        select d.refclassid, d.refobjid, d.refobjsubid from used u
        left join pg_rewrite r on u.class = 'pg_class'::regclass and r.ev_class = u.oid and r.ev_type = '1'
        join pg_depend d on d.objid = coalesce(r.oid, u.oid)
          and d.classid = case when r.oid is null then u.class else 'pg_rewrite'::regclass::oid end
        where (r.oid is not null or u.class <> 'pg_class'::regclass)
          and d.refclassid in ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_operator'::regclass)),
      relations as (select oid, attnum from used where class = 'pg_class'::regclass),
      rules as (select ev_action::text as tree from pg_rewrite
        where ev_type = '1' and ev_class in (select oid from relations))
      """;

  // pg_depend has no entry for the catalogue's own tables, so the rules are searched for their
  // oids.
  private static final String SYSTEM_RELATIONS =
      USED
          + """
          select oid::regclass::text from pg_class where relkind in ('r', 'v', 'm') and (
            oid < 16384 and oid in (select m[1]::oid from rules, regexp_matches(tree, ':relid (\\d+)', 'g') m)
            or relkind = 'v' and oid in (select objid from pg_depend join relations on oid = objid
              where classid = 'pg_class'::regclass and deptype = 'e'))
          order by 1
          """;

  // Only an immutable function promises to read no table.
  private static final String OPAQUE_FUNCTIONS =
      USED
          + """
          select oid::regprocedure::text from used join pg_proc using (oid)
          where class = 'pg_proc'::regclass and provolatile <> 'i' order by 1
          """;

  // Nor has it one for a whole row, as in to_jsonb(t), which is attribute 0. Every column counts
  // then.
  private static final String COLUMNS_READ =
      USED
          + """
          select distinct coalesce(pg_partition_root(attrelid), attrelid::regclass)::text, attname::text
          from relations r join pg_attribute a on attrelid = r.oid and a.attnum > 0
          where r.oid <> ?::oid
            and (a.attnum = r.attnum or exists (select from rules where tree like '%:varattno 0 %'))
          order by 1, 2
          """;

  /** Why a view is not served, and what its operator can do about that. */
  record Objection(String reason, String nextStep) {}

  private ViewReview() {}

  static boolean isView(Relation relation) {
    return relation.view() || relation.kind() == 'm';
  }

  static Optional<Objection> of(ServedDataset view) {
    try {
      return view.read(
          Query.all(GeneratedEntry.AGENT),
          (selection, tx) -> {
            Optional<Objection> leak = leak(selection.dataset().relation(), tx.connection());
            return leak.isPresent() ? leak : size(selection, tx.connection());
          });
    } catch (PagekeelException unusable) {
      return Optional.of(new Objection(requireNonNull(unusable.getMessage()), unusable.nextStep()));
    }
  }

  private static Optional<Objection> leak(Relation view, Connection connection)
      throws SQLException {
    String oid = Long.toString(view.oid());
    Optional<String> system =
        Sql.of(SYSTEM_RELATIONS, oid).first(connection, row -> row.getString(1));
    if (system.isPresent()) {
      return mayLeak(
          view, "shows " + system.get() + ", which belongs to PostgreSQL or an extension");
    }
    Optional<String> function =
        Sql.of(OPAQUE_FUNCTIONS, oid).first(connection, row -> row.getString(1));
    if (function.isPresent()) {
      return mayLeak(view, "calls " + function.get() + ", which may read any table");
    }
    return secretRead(oid, connection)
        .flatMap(column -> mayLeak(view, "may show " + column + ", which is named like a secret"));
  }

  private static Optional<String> secretRead(String viewOid, Connection connection)
      throws SQLException {
    SetMultimap<String, String> columnsByTable = LinkedHashMultimap.create();
    Sql.of(COLUMNS_READ, viewOid, viewOid)
        .forEach(connection, row -> columnsByTable.put(row.getString(1), row.getString(2)));
    for (Map.Entry<String, Relation> table :
        Catalogue.readAll(connection, columnsByTable.keySet()).entrySet()) {
      for (Column secret : SecretColumns.of(table.getValue())) {
        if (columnsByTable.containsEntry(table.getKey(), secret.name())) {
          return Optional.of(table.getValue().name() + "." + GeneratedDataset.spelled(secret));
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<Objection> mayLeak(Relation view, String how) {
    return Optional.of(
        new Objection(
            view.name() + " " + how, "If agents may see all that it shows, use this entry."));
  }

  private static Optional<Objection> size(Selection selection, Connection connection)
      throws SQLException {
    Dataset view = selection.dataset();
    Matcher estimate =
        ESTIMATE.matcher(
            selection.sql().whole(view.columns()).wrap("explain ", "").text(connection));
    boolean isSmall =
        estimate.find()
            && Double.parseDouble(estimate.group(1)) <= MAX_COST
            && Double.parseDouble(estimate.group(2)) <= MAX_ROWS;
    if (isSmall) {
      return Optional.empty();
    }
    return Optional.of(
        new Objection(
            "PostgreSQL expects "
                + view.relation().name()
                + " to be large or slow, and each listing would copy all its rows to the endpoint's"
                + " disk",
            "Use this entry with \"key\" in place of \"consistency\", or add a required filter to"
                + " it."));
  }
}
