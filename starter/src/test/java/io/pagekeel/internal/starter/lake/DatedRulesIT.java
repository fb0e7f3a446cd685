package io.pagekeel.internal.starter.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each date has a ledger of its own, and a job's rules must hold across them. */
class DatedRulesIT extends LakeScenario {
  private static final String DATASET = "table: items, filters: {day: {}}";
  private static final String YESTERDAY = ", filters: {day: \"{date-1d}\"}";

  @BeforeEach
  void givenRows() {
    db.execute(
        "create table items (id int primary key, day date, note text)",
        "insert into items values (1, '2026-01-01', 'secret'), (2, '2026-01-02', 'secret')");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "table: items, exclude: [note]            | {date}.csv",
        "tables: [items], exclude: [items.note]   | {date}/{table}.csv"
      })
  void aColumnThatAnEarlierDateKeptBackIsNotExportedUnderANewName(String dataset, String file)
      throws Exception {
    configure(dataset, "", "to: {file: \"" + file + "\"}");
    assertThat(runFor("2026-01-02").state()).isEqualTo(JobState.COMPLETED);
    db.execute("alter table items rename note to old_note", "alter table items add note text");

    JobStatus next = runFor("2026-01-03");

    assertThat(next.error().code()).isEqualTo(ErrorCode.TARGET_MISMATCH);
    assertThat(next.error().nextStep()).contains("old_note");
  }

  @Test
  void aColumnThatAnEarlierDateKeptBackIsNotAddedToATableUnderANewName() throws Exception {
    configure(
        DATASET + ", exclude: [note]",
        YESTERDAY,
        "to: {database: db, table: copy, schema_changes: apply}");
    assertThat(runFor("2026-01-02").state()).isEqualTo(JobState.COMPLETED);
    db.execute("alter table items rename note to old_note", "alter table items add note text");

    assertThat(runFor("2026-01-03").error().nextStep()).contains("--exclude old_note");
  }

  @Test
  void aColumnThatAnEarlierDateDeliveredMustBeClearedOnceItIsExcluded() throws Exception {
    configure(DATASET, YESTERDAY, "to: {database: db, table: copy}");
    assertThat(runFor("2026-01-02").state()).isEqualTo(JobState.COMPLETED);
    configure(DATASET + ", exclude: [note]", YESTERDAY, "to: {database: db, table: copy}");

    assertThat(runFor("2026-01-03").error().nextStep()).contains("ALTER TABLE", "note");

    db.execute("update copy set note = null");
    assertThat(runFor("2026-01-03").state()).isEqualTo(JobState.COMPLETED);
  }
}
