package io.pagekeel.internal.starter.source;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.collect.Lists;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Imitations of what some APIs do. */
class VendorHabitsIT extends Scenario {
  private static final String SECONDARY =
      "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";

  private final List<Integer> items = new CopyOnWriteArrayList<>(List.of(1, 2, 3, 4, 5, 6));

  @AutoClose private final MockServer api = new MockServer(null);

  private void job(String from, String rest) {
    user.otherSections = "databases: {db: \"" + db.url() + "\"}\n";
    user.job("http: \"" + api.url() + "\", items: /items, id: /id, " + from, rest);
  }

  static Stream<Arguments> refusalsOfGitHub() {
    String[] quotaLeft = {"X-RateLimit-Remaining", "4000", "X-RateLimit-Reset", "3000"};
    String[] quotaSpent = {"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "3000"};
    String message = Json.write(Map.of("message", SECONDARY));
    return Stream.of(
        arguments(MockServer.Reply.of(403, message, quotaLeft), 60),
        arguments(MockServer.Reply.of(403, message, "Retry-After", "7"), 7),
        arguments(MockServer.Reply.of(200, "{\"errors\": [" + message + "]}", quotaLeft), 60),
        arguments(
            MockServer.Reply.of(
                200,
                "{\"errors\": [{\"type\": \"RATE_LIMIT\", \"code\": \"graphql_rate_limit\"}]}",
                quotaSpent),
            3000));
  }

  @ParameterizedTest
  @MethodSource("refusalsOfGitHub")
  void aLimitOfGitHubIsWaitedFor(MockServer.Reply refusal, int seconds) {
    api.answerWith(request -> refusal);
    job("next: {link: true}", "to: {file: out.jsonl}");

    assertThatThrownBy(() -> user.open(false).copyAll())
        .isInstanceOfSatisfying(
            PagekeelException.class,
            e -> {
              assertThat(e.code()).isEqualTo(ErrorCode.RATE_LIMITED);
              assertThat(e.retryAfter()).isEqualTo(Duration.ofSeconds(seconds));
            });
  }

  private MockServer.Reply numbered(MockServer.Request request, int first) {
    List<List<Integer>> pages = Lists.partition(items, 2);
    int index = Integer.parseInt(request.parameter("page")) - first;
    if (index >= pages.size()) {
      return MockServer.Reply.of(404, "");
    }
    List<Map<String, Integer>> page =
        pages.get(index).stream().map(id -> Map.of("id", id)).toList();
    return MockServer.Reply.ok(Json.write(Map.of("items", page, "sheets", pages.size())));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void noPageIsAskedForPastTheStatedNumber(int first) {
    api.answerWith(request -> numbered(request, first));
    job("next: {page: page, first: " + first + "}, total_pages: /sheets", "to: {file: out.jsonl}");

    assertThat(user.runDirectly().error()).isNull();

    assertThat(Exports.ids(user.file("out.jsonl"))).isEqualTo(ids(1, 2, 3, 4, 5, 6));
    assertThat(api.requests)
        .extracting(request -> request.parameter("page"))
        .doesNotContain(Integer.toString(first + 3));
  }

  /** Some APIs count for the first page alone, or only when they are asked to. */
  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aNumberOfPagesThatItsOwnPageExceedsDoesNotEndTheListing(int statedOnTheFirst) {
    api.answerWith(
        request -> {
          int page = Integer.parseInt(request.parameter("page"));
          List<Map<String, Integer>> found =
              items.stream().skip(2L * (page - 1)).limit(2).map(id -> Map.of("id", id)).toList();
          return MockServer.Reply.ok(
              Json.write(Map.of("items", found, "sheets", page == 1 ? statedOnTheFirst : 0)));
        });
    job("next: {page: page, first: 1}, total_pages: /sheets", "to: {file: out.jsonl}");

    assertThat(user.runDirectly().error()).isNull();

    assertThat(Exports.ids(user.file("out.jsonl"))).isEqualTo(ids(1, 2, 3, 4, 5, 6));
  }

  @Test
  void aListingThatLosesItsLastPageMeanwhileIsListedAgain() {
    api.answerWith(
        request -> {
          if (request.parameter("page").equals("3")) {
            items.removeAll(List.of(1, 2));
          }
          return numbered(request, 1);
        });
    job("next: {page: page, first: 1}, total_pages: /sheets", "to: {file: out.jsonl}");

    assertThat(user.runDirectly().error()).isNull();

    assertThat(Exports.ids(user.file("out.jsonl"))).isEqualTo(ids(1, 2, 3, 4, 5, 6));
  }

  @Test
  void aNumberOfPagesNeedsItsPlaceAndTheNumberOfTheFirst() {
    api.answerWith(request -> numbered(request, 1));
    job("next: {page: page, first: 1}, total_pages: /leaves", "to: {file: out.jsonl}");
    assertThat(user.runDirectly().error().nextStep()).contains("total_pages");

    job("next: {page: page}, total_pages: /sheets", "to: {file: out.jsonl}");
    assertFails(ErrorCode.INVALID_CONFIGURATION, user::runDirectly).contains("first: 1");
  }

  /** The stamp is 2024-03-10T06:00:00Z, which is still the 9th in the westernmost zone. */
  @ParameterizedTest
  @CsvSource({"date, 2024-03-08", "iso, 2024-03-10T05:55:00Z", "unix_ms, 1710050100000"})
  void theParameterMayHaveAnotherFormatThanTheStamps(String format, String expected) {
    api.answerWith(
        request -> MockServer.Reply.ok("{\"items\": [{\"id\": 1, \"at\": 1710050400}]}"));
    job(
        "next: {link: true}, changed_at: {at: /at, param: since, format: unix, param_format: "
            + format
            + "}",
        "mode: incremental, to: {table: copy}");

    user.runDirectly();
    assertThat(user.runDirectly().error()).isNull();

    assertThat(api.requests)
        .extracting(request -> request.parameter("since"))
        .containsExactly(null, expected);
  }
}
