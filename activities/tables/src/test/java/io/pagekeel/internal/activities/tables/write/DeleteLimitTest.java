package io.pagekeel.internal.activities.tables.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.engine.sink.DeleteLimits;
import io.pagekeel.internal.contract.NamePattern;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeleteLimitTest {
  @ParameterizedTest
  @CsvSource({
    "100, 1000, 10, false, true",
    "101, 1000, 10, true, false",
    "10, 11, 10, false, true",
    "10, 10, 10, false, false",
    "10, 10, 10, true, true",
    "11, 11, 10, true, false",
    "11, 20, 10, false, false",
    "5, 5, 100, false, true"
  })
  void aRunDeletesItsShareOrAFewRowsButNeverAllThatTheJobHas(
      long extra, long rows, int percent, boolean jobHasOtherRows, boolean allowed) {
    assertThat(new DeleteLimit(percent).allows(extra, rows, () -> jobHasOtherRows))
        .isEqualTo(allowed);
  }

  @ParameterizedTest
  @CsvSource({
    "public.queue, 100",
    "sales.queue_2, 50",
    "public.orders, 10",
    "'\"Sales Ops\".\"Log\"', 0",
    "sales.log, 10"
  })
  void aTablesOwnLimitComesBeforeAWildcardsAndThatBeforeTheDefault(String table, int percent) {
    assertThat(limits().of(List.of(table)).percent()).isEqualTo(percent);
  }

  @Test
  void aLimitForATableThatTheJobLacksIsRefused() {
    assertThatThrownBy(
            () -> limits().refuseUnknownTables(List.of("public.queues", "\"Sales Ops\".\"Log\"")))
        .hasMessageContaining("names public.queue, which is not a table of this job");
  }

  private static DeleteLimits limits() {
    Map<NamePattern, DeleteLimit> byTable = new LinkedHashMap<>();
    byTable.put(NamePattern.ofTables("queue*"), new DeleteLimit(50));
    byTable.put(NamePattern.ofTables("public.queue"), DeleteLimit.NONE);
    byTable.put(NamePattern.ofTables("\"Log\""), new DeleteLimit(0));
    return new DeleteLimits(DeleteLimit.USUAL, byTable);
  }
}
