package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.group.Protections;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.ledger.TableRecords;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.SourceTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A group's {@link Protections} in the target database.
 *
 * @param ledgerName the record has a ledger of its own, since a {@code sync} of other tables is
 *     another group
 */
public record StoredProtections(TableLedger ledger, String ledgerName, Protections rules) {
  /** Another source database has other oids, so nothing is then remembered. */
  static StoredProtections read(TableGroupJob group, SourceTables source) {
    GroupSettings settings = group.settings();
    String place = requireNonNullElse(settings.table(), requireNonNullElse(settings.schema(), ""));
    String name = "*" + Digests.id(Protections.KIND, source.server().database(), place);
    Optional<Protections.Stored> stored =
        group.ledger().of(name).record(Protections.KIND, Protections.Stored.class);
    return new StoredProtections(
        group.ledger(), name, new Protections(stored, source, settings.table() == null));
  }

  /** Call it before any row is read. */
  void save(Connection connection) throws SQLException {
    Optional<Protections.Stored> changed = rules.toStore();
    if (changed.isPresent()) {
      ledger
          .ofTables(connection)
          .write(
              Protections.KIND, List.of(new TableRecords.Entry(ledgerName, changed.get(), null)));
    }
  }
}
