package io.pagekeel.internal.endpoint.dataset;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.ServerErrors;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Asks PostgreSQL whether a dataset's masks fit their columns, and whether a generated column would
 * give a hidden value away.
 */
record HiddenValuesCheck(Connection connection, Dataset dataset) {
  /**
   * Each generated column with one that it is computed from. Before PostgreSQL 15, the column
   * itself had that dependency.
   */
  private static final String GENERATED_FROM =
      """
      select g.attname, base.attname
      from pg_attribute g
      join pg_attrdef e on e.adrelid = g.attrelid and e.adnum = g.attnum
      join pg_depend d on (d.classid, d.objid, d.objsubid) in
        (('pg_attrdef'::regclass, e.oid, 0), ('pg_class'::regclass, g.attrelid, g.attnum))
      join pg_attribute base on d.refclassid = 'pg_class'::regclass
        and base.attrelid = d.refobjid and base.attnum = d.refobjsubid
      where g.attrelid = ?::oid and g.attgenerated <> '' and base.attrelid = g.attrelid and base.attnum <> g.attnum
      order by g.attnum, base.attnum
      """;

  private static final String IS_UNIQUE =
      """
      select from pg_index
      where indrelid = ?::oid and indisunique and indpred is null and indnkeyatts = 1 and indkey[0] = ?::int2
      """;

  void run() throws SQLException {
    Relation relation = dataset.relation();
    Map<Column, Mask> masks = dataset.spec().subset().masking().resolve(relation);
    for (Map.Entry<Column, Mask> mask : masks.entrySet()) {
      if (dataset.masks().containsKey(mask.getKey().name())) {
        checkFit(new MaskedColumn(relation, mask.getKey(), mask.getValue()));
      }
    }
    Set<Column> hidden = new HashSet<>(masks.keySet());
    dataset.spec().subset().exclude().forEach(name -> hidden.add(relation.column(name)));
    refuseGeneratedFrom(hidden);
  }

  private void checkFit(MaskedColumn masked) throws SQLException {
    Column column = masked.column();
    boolean isConstant = masked.mask().kind() == Mask.Kind.VALUE;
    if (isConstant
        && Sql.of(IS_UNIQUE, relationOid(), Integer.toString(column.number())).exists(connection)) {
      throw masked.misfit("the column is unique");
    }
    String sample = masked.uncast(sampleFor(masked));
    String kept = masked.isText() ? "rtrim(cast_value::text) = rtrim(" + sample + ")" : "true";
    Sql probe =
        Sql.format(
            "select cast_value, (%s) is not false from (select (%s)::%s as cast_value) v",
            kept, sample, column.declaredType());
    try {
      if (!probe.list(connection, row -> row.getBoolean(2)).get(0)) {
        throw masked.misfit(
            "it needs "
                + Sql.of("select length(" + sample + ")").number(connection)
                + " characters");
      }
    } catch (PSQLException e) {
      ServerErrorMessage error = e.getServerErrorMessage();
      if (error == null || !String.valueOf(e.getSQLState()).matches("2[23].*|42.*|0A000")) {
        throw e;
      }
      throw masked.misfit(ServerErrors.describe(error)).causedBy(e);
    }
  }

  /** Any value that the mask can be applied to. */
  private static String sampleFor(MaskedColumn masked) {
    if (!masked.mask().usesSecret() || masked.isText()) {
      return "'sample'::text";
    }
    return Sql.literal(new UUID(0, 0).toString()) + "::" + masked.column().base().sql();
  }

  private void refuseGeneratedFrom(Set<Column> hidden) throws SQLException {
    Relation relation = dataset.relation();
    Sql.of(GENERATED_FROM, relationOid())
        .forEach(
            connection,
            row -> {
              Column generated = relation.exactColumn(row.getString(1)).orElse(null);
              Column base = relation.exactColumn(row.getString(2)).orElse(null);
              if (generated != null
                  && base != null
                  && hidden.contains(base)
                  && dataset.columns().contains(generated)) {
                throw ErrorCode.INVALID_CONFIGURATION.error(
                    "%s of %s is generated from %s, which is masked or left out, and would give its values away"
                        .formatted(
                            Sql.identifier(generated.name()),
                            relation.name(),
                            Sql.identifier(base.name())),
                    "Leave the generated column out with \"exclude\" (--exclude). A copy with the"
                        + " full schema computes it anew.");
              }
            });
  }

  private String relationOid() {
    return Long.toString(dataset.relation().oid());
  }
}
