package io.pagekeel.internal.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkflowIdsTest {
  private static final WorkflowIds PLAIN = new WorkflowIds("q".repeat(100), false);

  @Test
  void aShortIdIsTheQueueAndTheRun() {
    assertThat(new WorkflowIds("queue", false).of(JobId.of("audit").with("a", "1")))
        .isEqualTo("queue/audit?a=1");
    assertThat(new WorkflowIds("queue", true).of(JobId.of("audit"))).isEqualTo("queue/audit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "ü", "😀"})
  void everyIdFitsAServerOnSqlAndStaysItsOwn(String letter) {
    Set<String> ids = new HashSet<>();
    for (int length = 1; length < 400; length++) {
      String job = PLAIN.of(JobId.of(letter.repeat(length)));
      String part = WorkflowIds.ofPart(job, letter.repeat(400 - length));
      assertThat(ids.add(job) && ids.add(part)).isTrue();
      assertThat(part).startsWith(job + "/");
      assertThat(
              List.of(
                  part,
                  "pagekeel-schedule/" + job + "-2026-01-31T03:00:00Z",
                  job + "/after/" + UUID.randomUUID()))
          .allMatch(id -> id.getBytes(UTF_8).length <= 255);
    }
  }
}
