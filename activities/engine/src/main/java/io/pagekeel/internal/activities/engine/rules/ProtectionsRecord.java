package io.pagekeel.internal.activities.engine.rules;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.SourceTables;
import java.util.Optional;

/**
 * Where a job keeps its {@link Protections}.
 *
 * @param isOfGroup whether a group stores them for all its tables when its run begins
 */
public record ProtectionsRecord(Ledger ledger, boolean isOfGroup) {

  /** Compares the tables with what is stored, and then stores what their rules keep back now. */
  public Protections update(SourceTables tables) {
    Optional<Protections.Stored> seen = read(tables.server());
    Protections protections = new Protections(seen, tables, isOfGroup);
    protections
        .toStore()
        .ifPresent(
            changed -> {
              ledger.headOrCreate();
              ledger.advanceRecord(kind(tables.server()), Protections.Stored.class, seen, changed);
            });
    return protections;
  }

  /**
   * Refuses a pass that would read a column which was kept back under another name. It is asked for
   * each plan, since a column may also be renamed in the middle of a run.
   */
  public void checkPlan(DatasetSource source, Scope planned) {
    Optional<Protections.Stored> stored = read(requireNonNull(planned.pin()).home().server());
    if (stored.isEmpty() && !planned.hidesColumns()) {
      return;
    }
    SourceTables tables = source.tables();
    Protections protections = isOfGroup ? new Protections(stored, tables, true) : update(tables);
    Optional<PagekeelException> loss = protections.lostBy(tables.tables().get(0));
    if (loss.isPresent()) {
      throw loss.get();
    }
  }

  private Optional<Protections.Stored> read(SourceFingerprint.Server server) {
    return ledger.record(kind(server), Protections.Stored.class);
  }

  /** Another source database has other oids. */
  private static String kind(SourceFingerprint.Server server) {
    return Protections.KIND + "-" + Digests.id(server.database());
  }
}
