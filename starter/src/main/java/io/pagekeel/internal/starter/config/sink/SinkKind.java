package io.pagekeel.internal.starter.config.sink;

import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.starter.config.job.ConfigKind;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Mode;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import java.util.Optional;

/** A kind of sink. To add one, implement this, and add it to {@link Sinks}. */
public interface SinkKind extends ConfigKind {
  /** The columns that an API's items are mapped to. */
  ValueShape ITEM_COLUMNS = new ValueShape.Named(new ValueShape.ValueOr(Section.of("at", "type")));

  SinkSpec read(JobEntry job);

  /** Where the ledger is. It must not read a secret of the sink that the ledger does not need. */
  LedgerSpec ledger(JobEntry job);

  /** The format in which it takes pages. An API's items are written in it. */
  RowFormat format(JobEntry job);

  /** Whether a row that changed may be sent once more, as an incremental job does. */
  boolean takesRowsAgain(JobEntry job);

  /** Present if the job gives each table of its dataset a sink of this kind. */
  default Optional<Mode> forEachTable(JobEntry job, boolean incremental) {
    return Optional.empty();
  }

  /** Whether it can tell which single row is refused, and go on without it. */
  default boolean setsRowsAside(JobEntry job) {
    return false;
  }

  /** Rows on a page, unless the job says. With 0, that is left to {@link ReadSettings}. */
  default int usualPageSize() {
    return 0;
  }

  /**
   * Ranges read side by side, unless the job says. With 0, that is left to {@link ReadSettings}.
   */
  default int usualLanes() {
    return 0;
  }

  /** The job's settings, lowered as far as this sink needs in order to keep to their rate. */
  default ReadSettings withinRate(JobEntry job, ReadSettings settings) {
    return settings;
  }
}
