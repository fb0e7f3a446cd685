package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What a job does with its table, and so what it asks of the table and of the source. */
public enum TargetUse {
  UPSERT,
  APPEND,
  REPLACE,
  /**
   * A replace that matches rows by the source's key even without an index, so that the older copy
   * of a row that is set aside stays.
   */
  REPLACE_IN_PLACE,
  COMPARE,
  REPAIR,
  /**
   * A repair of single rows that were compared one by one. It needs no unique index, and may only
   * update a table whose other columns need values.
   */
  CORRECT;

  public boolean replaces() {
    return this == REPLACE || this == REPLACE_IN_PLACE;
  }

  public boolean deletes() {
    return replaces() || this == REPAIR || this == CORRECT;
  }

  /** Whether rows must be told apart by the source's key. */
  boolean needsKey() {
    return this == UPSERT || this == COMPARE || this == REPAIR || this == CORRECT;
  }

  /** Whether the table must be able to overwrite a row by that key. */
  boolean needsUniqueKey() {
    return this == UPSERT || this == REPAIR;
  }

  /** Whether every column that needs a value must get one from the source. */
  boolean inserts() {
    return this != COMPARE && this != CORRECT;
  }

  /** Whether the job must tell its own tenant's rows in the table from others'. */
  boolean needsTenancy() {
    return this != APPEND;
  }

  /** Whether it must also tell which rows of the table pass its filters. */
  boolean needsFilters() {
    return deletes() || this == COMPARE;
  }

  /** Refuses a listing whose rows could not be told from others in any table. */
  public void checkSource(TableLayout layout) {
    if (needsKey() && layout.key().isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the source has no key, so its rows cannot be matched with the target's",
          "Name its \"key\", or use \"write: replace\" or \"write: append\".");
    }
    if (needsTenancy() && !layout.confined()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "no column shows the job's tenant, so it cannot tell its own rows in the target from"
              + " others",
          "Set the dataset's \"tenant_column\", or read as a client that has no tenant.");
    }
    if (needsFilters()) {
      TargetWhere.checkSource(layout);
    }
    List<String> absent =
        neededColumns(layout).stream().filter(column -> !layout.names().contains(column)).toList();
    if (!absent.isEmpty()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the dataset does not serve "
              + Sql.identifiers(absent)
              + ", so the job cannot tell its rows in the target by their key, tenant and filters",
          "Add that to the dataset's \"columns\".");
    }
  }

  private Set<String> neededColumns(TableLayout layout) {
    Set<String> columns = new LinkedHashSet<>();
    if (needsKey()) {
      columns.addAll(layout.key());
    }
    if (needsTenancy()) {
      columns.addAll(layout.tenancyColumns());
    }
    if (needsFilters()) {
      layout.filters().forEach(restriction -> columns.add(restriction.column()));
    }
    return columns;
  }
}
