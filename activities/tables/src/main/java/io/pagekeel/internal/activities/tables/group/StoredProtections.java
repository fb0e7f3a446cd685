package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.rules.Protections;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A group's {@link Protections} in the target database.
 *
 * @param ledger the record has one of its own, since a {@code sync} of other tables is another
 *     group
 * @param ofAllRuns what any date or run with arguments has kept back. Null if the job has neither
 */
public record StoredProtections(
    TableLedger ledger, Protections ofRun, @Nullable StoredProtections ofAllRuns) {

  /** Another source database has other oids, so nothing is then remembered. */
  static StoredProtections read(TableGroupJob group, SourceTables source) {
    GroupSettings settings = group.settings();
    String place = requireNonNullElse(settings.table(), requireNonNullElse(settings.schema(), ""));
    boolean isOfGroup = settings.table() == null;
    TableLedger shared = group.ledger().ofAllRuns();
    StoredProtections ofAllRuns =
        shared.job().equals(group.ledger().job())
            ? null
            : read(shared, "", source, isOfGroup, null);
    return read(group.ledger(), place, source, isOfGroup, ofAllRuns);
  }

  private static StoredProtections read(
      TableLedger ofJob,
      String place,
      SourceTables source,
      boolean isOfGroup,
      @Nullable StoredProtections ofAllRuns) {
    TableLedger ledger =
        ofJob.of("*" + Digests.id(Protections.KIND, source.server().database(), place));
    Optional<Protections.Stored> stored = ledger.record(Protections.KIND, Protections.Stored.class);
    return new StoredProtections(ledger, new Protections(stored, source, isOfGroup), ofAllRuns);
  }

  /** Why the table must not be read, if it would show what was kept back under another name. */
  Optional<PagekeelException> lostBy(SourceTables.Table table) {
    return ofAllRuns == null ? ofRun.lostBy(table) : ofAllRuns.lostBy(table);
  }

  /** Call it before any row is read. */
  void save(Connection connection) throws SQLException {
    Optional<Protections.Stored> changed = ofRun.toStore();
    if (changed.isPresent()) {
      ledger
          .ofTables(connection)
          .write(
              Protections.KIND,
              List.of(new TableRecords.Entry(ledger.table(), changed.get(), null)));
    }
    if (ofAllRuns != null) {
      ofAllRuns.save(connection);
    }
  }
}
