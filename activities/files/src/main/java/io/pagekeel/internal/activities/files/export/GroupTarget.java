package io.pagekeel.internal.activities.files.export;

import io.pagekeel.internal.activities.engine.dataset.DatasetSource;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.contract.SourceSnapshot;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a {@link FileGroupJob} puts its tables. Its text form names the place in messages. */
public interface GroupTarget {
  /** The ledger of the whole group. */
  Ledger ledger();

  /** The ledger that remembers what the dataset's rules have kept back. */
  default Ledger ledgerOfProtections() {
    return ledger();
  }

  /** Refuses a place that could never take the rows. It changes nothing. */
  void check();

  /** The types that the job has chosen, by the column's name. */
  Map<String, String> types();

  /** What becomes of each table in a new run, in the same order. It changes nothing. */
  List<TableStatus> plan(List<SourceTables.Table> tables);

  /** Takes that table's own dataset. */
  Sink sinkOf(TableStatus.Member member, DatasetSource dataset);

  /**
   * Whether a run must show its own instant, even if an earlier run has left every page of another.
   */
  default boolean showsLatestInstant() {
    return false;
  }

  /** Has the next pass of this table build on nothing that an earlier one has published. */
  default void rewrite(TableStatus.Member member) {}

  /**
   * The table's status, if what was last published of it also shows this snapshot, under which the
   * dataset reads.
   */
  default Optional<TableStatus> ifUnchanged(
      TableStatus table, DatasetSource dataset, SourceSnapshot snapshot) {
    return Optional.empty();
  }

  /** Does what remains for a table that has completed. It can be repeated. */
  default void afterPublishing(TableStatus.Member member) {}

  /** Ends a run in which every table has completed, and returns its result. It can be repeated. */
  default PassResult complete(JobId job, List<TableStatus> tables, PassResult result) {
    return result;
  }
}
