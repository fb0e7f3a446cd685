package io.pagekeel.internal.starter.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.starter.config.TemporalConfig;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import io.temporal.api.common.v1.Payload;
import io.temporal.common.converter.DataConverter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * An encrypted payload, with a list of tables that is long enough to be compressed. For a new
 * version of either, record a file with {@code -Dgolden.record=payload-N}.
 */
class GoldenPayloadTest {
  private static final int TABLES = 201;

  private final DataConverter converter =
      PayloadCodecs.converter(List.of(TemporalConfig.key("k".repeat(42) + "A=")), "default");

  private final GroupPlan plan =
      new GroupPlan(
          "id",
          IntStream.range(0, TABLES).mapToObj(GoldenPayloadTest::unit).toList(),
          4,
          null,
          List.of(),
          null,
          null);

  private static GroupPlan.Unit unit(int number) {
    TableStatus.Member member =
        new TableStatus.Member("public.t" + number, "app__public__t" + number, "raw.t" + number);
    TableStatus table = TableStatus.planned(member, List.of(TableMethod.LOAD), null, List.of());
    return new GroupPlan.Unit(List.of(table), List.of(), false);
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws IOException {
    Files.write(
        Project.GOLDEN.resolve(System.getProperty("golden.record")),
        converter.toPayload(plan).orElseThrow().toByteArray());
  }

  @Test
  void aRecordedPayloadIsDecoded() throws IOException {
    Payload recorded = Payload.parseFrom(Files.readAllBytes(Project.GOLDEN.resolve("payload-1")));

    assertThat(converter.fromPayload(recorded, GroupPlan.class, GroupPlan.class)).isEqualTo(plan);
  }
}
