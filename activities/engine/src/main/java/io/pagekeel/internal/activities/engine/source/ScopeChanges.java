package io.pagekeel.internal.activities.engine.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SourceFingerprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names what differs between the scope that a pass began with and the one its job has now. */
public final class ScopeChanges {
  private final List<String> changes = new ArrayList<>();

  private ScopeChanges() {}

  public static void refuse(Plan plan, Scope now, RowFormat format) {
    List<String> changes = between(plan.definition(), plan.format(), now, format);
    if (!changes.isEmpty()) {
      throw ErrorCode.JOB_CHANGED.error(
          "the unfinished pass cannot go on: " + String.join("; ", changes),
          "Undo that change to resume it, or discard it with --restart.");
    }
    // A materialized pass reads its spool, so changes of its table do not matter.
    if (plan.snapshot() == null) {
      refuseOtherFingerprint(plan.definition().pin(), now.pin());
    }
  }

  private static void refuseOtherFingerprint(
      @Nullable SourceFingerprint was, @Nullable SourceFingerprint now) {
    if (was == null) {
      return;
    }
    List<String> changes = requireNonNull(now).changesSince(was);
    if (!changes.isEmpty()) {
      throw ErrorCode.SOURCE_CHANGED.error(
          "the source has changed since the unfinished pass began: " + String.join("; ", changes),
          "Undo that change to resume the pass, or discard it with --restart.");
    }
    refuseReattached(was, now);
  }

  public static void refuseReattached(SourceFingerprint was, SourceFingerprint now) {
    if (now.reattachedSince(was)) {
      throw ErrorCode.SOURCE_CHANGED.error(
          "during the unfinished pass, "
              + SourceFingerprint.REATTACHED
              + ", so some of its rows may have been missed",
          "Begin again with --restart.");
    }
  }

  private static List<String> between(Scope was, RowFormat wasFormat, Scope now, RowFormat format) {
    ScopeChanges found = new ScopeChanges();
    found.compare("the dataset", was.dataset(), now.dataset());
    found.compare("the database", was.database(), now.database());
    found.compare("the table", was.table(), now.table());
    found.compare("the tenant", was.tenant(), now.tenant());
    found.compare("the environment", was.environment(), now.environment());
    Stream.of(was, now)
        .flatMap(scope -> scope.filters().keySet().stream())
        .distinct()
        .forEach(
            name ->
                found.compare(
                    "the filter " + name, was.filters().get(name), now.filters().get(name)));
    found.compare("the order", was.order(), now.order());
    found.compare("the consistency", was.consistency(), now.consistency());
    found.compare("the format", wasFormat, format);
    if (found.changes.isEmpty()) {
      found.compare("the list of filters and rules", was.conditions(), now.conditions());
      found.compare("the collations of the order", was.collations(), now.collations());
      found.compareColumns(was, now);
    }
    return found.changes;
  }

  private void compareColumns(Scope was, Scope now) {
    List<Scope.Field> gone =
        was.columns().stream().filter(field -> !now.columns().contains(field)).toList();
    if (!gone.isEmpty()) {
      changes.add(
          "these columns are gone or have another type: "
              + gone.stream().map(Scope.Field::toString).collect(joining(", ")));
    } else if (was.columnsListed() || now.columnsListed()) {
      // Otherwise the table only gained a column, and the pass keeps those it began with.
      compare("the columns", was.columnNames(), now.columnNames());
    }
  }

  private void compare(String what, @Nullable Object was, @Nullable Object now) {
    if (!Objects.equals(was, now)) {
      changes.add(
          what
              + " was "
              + requireNonNullElse(was, "not set")
              + " and is now "
              + requireNonNullElse(now, "not set"));
    }
  }
}
