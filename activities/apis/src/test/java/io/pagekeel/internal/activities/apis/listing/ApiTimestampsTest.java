package io.pagekeel.internal.activities.apis.listing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A pass that began at noon, with an overlap of five minutes. */
class ApiTimestampsTest {
  private static Instant at(String time) {
    return Instant.parse("2024-01-01T" + time + ":00Z");
  }

  private static ApiTimestamps reply(String askedAt, String sentAt) {
    ChangedAtFilter changedAt =
        new ChangedAtFilter(
            JsonPointer.compile("/at"),
            "since",
            ChangedAtFilter.Format.ISO,
            ChangedAtFilter.ParameterFormat.ISO,
            Duration.ofMinutes(5));
    return new ApiTimestamps(
        changedAt, "the API", at("12:00"), at(askedAt), sentAt == null ? null : at(sentAt));
  }

  private static List<JsonNode> itemStamped(String time) {
    return List.of(Json.MAPPER.createObjectNode().put("at", "2024-01-01T" + time));
  }

  @Test
  void aPassThatBeganInTheFutureGivesWay() {
    reply("11:56", null).refuseTimesInFuture(null);

    assertThatThrownBy(() -> reply("11:00", null).refuseTimesInFuture(null))
        .hasMessageContaining("the start of the pass lies in the future");
  }

  @Test
  void aChangeDuringThePassDoesNotCountThoughTheApisClockIsBehind() {
    assertThat(reply("12:30", "11:30").newest(itemStamped("11:20:00Z"))).isEmpty();
    assertThat(reply("12:30", "11:30").newest(itemStamped("10:50:00Z"))).contains(at("10:50"));
  }

  @Test
  void aStampOfAnUnknownClockOrZoneCountsAsEarlierInALongPass() {
    assertThat(reply("12:30", null).newest(itemStamped("11:20:00Z"))).contains(at("10:55"));
    assertThat(reply("12:30", "12:30").newest(itemStamped("11:20:00"))).contains(at("10:55"));
    assertThat(reply("12:04", null).newest(itemStamped("11:20:00"))).contains(at("11:20"));
  }
}
