package io.pagekeel.internal.activities.files.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Json;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowGroupRuleTest {
  private static Evidence page(int bytes) {
    ObjectNode evidence = Json.MAPPER.createObjectNode().put("items_bytes", bytes);
    evidence.putObject("row_group").put("columns", "").put("metadata", bytes == 0 ? "" : "AAAA");
    return new ObjectMapper()
        .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .convertValue(evidence, Evidence.class);
  }

  @Test
  void smallPagesShareUpToEightMebibytes() {
    RowGroupRule rule = new RowGroupRule(true);

    assertThat(Stream.of(3, 0, 3, 3, 5, 1).map(size -> rule.place(page(size << 20)).name()))
        .containsExactly(
            "BEGINS_SHARED", "NOWHERE", "JOINS_SHARED", "BEGINS_SHARED", "ALONE", "BEGINS_SHARED");
  }

  @ParameterizedTest
  @CsvSource({"false, 100, 1", "true, 5000000, 1", "true, 3000000, 2", "true, 100, 1000"})
  void aFileIsFullWithAsManyRowGroupsAsReadersTake(boolean shares, int bytes, int pagesInGroup) {
    RowGroupRule rule = new RowGroupRule(shares);
    Evidence page = page(bytes);

    int pages = 0;
    while (!rule.isFullFor(page)) {
      rule.place(page);
      pages++;
    }

    assertThat(pages).isEqualTo(32_767 * pagesInGroup);
    assertThat(rule.isFullFor(page(0))).isFalse();
  }
}
