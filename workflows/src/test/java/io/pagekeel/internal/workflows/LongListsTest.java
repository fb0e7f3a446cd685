package io.pagekeel.internal.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.SourceTables;
import io.temporal.api.common.v1.Payload;
import io.temporal.common.converter.DefaultDataConverter;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LongListsTest {
  @Test
  void theLargestGroupFitsAPayloadWithRoomToSpare() {
    JobError error = JobError.of(ErrorCode.TARGET_MISMATCH, "a long cause. ".repeat(50), "A step.");
    List<TableStatus> tables =
        IntStream.range(0, SourceTables.MAX_TABLES)
            .mapToObj(n -> Digests.id(n) + Digests.id(-n))
            .map(
                name ->
                    TableStatus.planned(
                            new TableStatus.Member(
                                "public." + name, "app__public__" + name, "raw." + name),
                            List.of(TableMethod.LOAD),
                            null,
                            List.of())
                        .stoppedBy(error))
            .toList();
    GroupPlan plan =
        new GroupPlan(
            "id",
            tables.stream()
                .map(table -> new GroupPlan.Unit(List.of(table), List.of(), false))
                .toList(),
            4,
            null,
            List.of(),
            null,
            null);
    JobStatus status = JobStatus.ofGroup(JobId.of("job"), plan, tables);

    for (Object value : List.of(status, new OpenOutcome.Planned(plan))) {
      Payload payload = DefaultDataConverter.STANDARD_INSTANCE.toPayload(value).orElseThrow();
      assertThat(payload.getSerializedSize()).isLessThan(256 << 10);
      assertThat(
              DefaultDataConverter.STANDARD_INSTANCE.<Object>fromPayload(
                  payload, Object.class, value.getClass()))
          .isEqualTo(value);
    }
  }
}
