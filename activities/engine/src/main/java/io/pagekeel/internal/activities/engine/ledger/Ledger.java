package io.pagekeel.internal.activities.engine.ledger;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One job's records. Reading never makes a ledger, and only the open pass has receipts. */
public interface Ledger {
  Optional<LedgerHead> head();

  LedgerHead headOrCreate();

  /**
   * Replaces the head if it is still {@code seen}, and drops every pass but the one that is then
   * open, and its {@link StoredPlan#earlier}.
   *
   * @param fresh that pass's plan, if it is new
   */
  void open(LedgerHead seen, LedgerHead next, @Nullable StoredPlan fresh);

  Optional<StoredPlan> plan(String pass);

  /** Replaces the record of a pass, unless that pass is closed. */
  void amend(String pass, StoredPlan plan);

  Optional<Receipt> receipt(String pass, int range, long page);

  /** How many receipts are worth reading side by side. */
  default int readsAtOnce() {
    return 1;
  }

  /**
   * True if no page of the pass can be of another snapshot than its plan. If false, only the
   * receipts can tell.
   */
  default boolean vouchesForInstant(String pass) {
    return false;
  }

  /** To be called before a page of another snapshot than its plan's is committed. */
  default void stopVouchingForInstant(String pass) {}

  /** The last receipt of a range. */
  Optional<Receipt> last(String pass, int range);

  /** Durably true for the first attempt of the pass that asks with this name, and for no other. */
  boolean claim(String pass, String name);

  /** Gives back a claim that was not used. */
  void unclaim(String pass, String name);

  /** The job's record of that kind, which outlives its passes. */
  <T> Optional<T> record(String kind, Class<T> type);

  /**
   * Stores such a record, or with null removes it. A job that has no ledger yet gets none by this.
   */
  void setRecord(String kind, @Nullable Object record);

  /**
   * Stores such a record only over the one that was {@code seen}, so that a stalled attempt cannot
   * put back an older state. Returns false if another attempt may have stored its own since.
   */
  <T> boolean replaceRecord(String kind, Class<T> type, Optional<T> seen, T record);

  /** Like {@link #replaceRecord}, but the attempt that loses fails, and its step is taken again. */
  default <T> void advanceRecord(String kind, Class<T> type, Optional<T> seen, T record) {
    if (!replaceRecord(kind, type, seen, record)) {
      throw LedgerRecords.overtaken();
    }
  }

  /** Deletes the ledger itself, with any open pass. */
  void erase();

  /** Deletes what a crash has left of a pass that is closed. */
  default void forget(String pass) {}

  /** The lock by which the processes of one machine find out that another runs the job. */
  RunnerLock runnerLock();

  /**
   * What the configuration calls this ledger's location, if that is a path, which may lead each
   * worker to another disk.
   */
  Optional<String> configuredPath();

  /** Whether it can lose its latest commits together with their rows, as in a failover. */
  boolean mayGoBack();

  /** Empty unless it is the ledger of a job on a group, which has run. */
  default Optional<GroupRecord> group() {
    return record(GroupRecord.KIND, GroupRecord.class);
  }

  /** Reads the rows that the job has set aside. */
  void forEachRejected(Consumer<RejectedRow> reader);

  /** The rows that were changed since the last call. Empty unless they lie in tables. */
  default Optional<RowChanges> takeChanges() {
    return Optional.empty();
  }
}
