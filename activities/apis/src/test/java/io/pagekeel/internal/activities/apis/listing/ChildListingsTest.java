package io.pagekeel.internal.activities.apis.listing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.apis.fixture.ListingScenario;
import io.pagekeel.internal.activities.apis.fixture.TestListing;
import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChildListingsTest extends ListingScenario {
  private final List<String> parents =
      new CopyOnWriteArrayList<>(List.of("a", "b/..c?d", "e", "f", "g"));
  private volatile Function<String, MockServer.Reply> error = parent -> null;

  @AutoClose private final MockServer api = new MockServer(this::answer);

  /** Each parent has the children 1, 2 and 3, on two pages. */
  private MockServer.Reply answer(MockServer.Request request) {
    String[] path = request.url().getRawPath().split("/", -1);
    if (path.length == 2) {
      return MockServer.Reply.ok(parents.stream().map(id -> Map.of("key", id)).toList());
    }
    MockServer.Reply instead = error.apply(URLDecoder.decode(path[2], UTF_8));
    if (instead != null) {
      return instead;
    }
    return request.parameter("c") == null
        ? MockServer.Reply.ok("[{\"id\": 1}, {\"id\": 2}]", "Next", "x")
        : MockServer.Reply.ok("[{\"id\": 2}, {\"id\": 3}]");
  }

  @BeforeEach
  void givenJob() {
    TestListing ofParents =
        TestListing.byLink().at(api.url() + "/parents").id("/key").header("X-Key", "k");
    configure(
        TestListing.byHeader("Next", "c")
            .at(api.url() + "/parents/{id}/children")
            .header("X-Key", "k")
            .forEach(ofParents));
  }

  private List<String> allChildren() {
    return parents.stream()
        .flatMap(parent -> Stream.of(1, 2, 3).map(id -> parent + " " + id))
        .toList();
  }

  private List<String> exported() {
    return Exports.text(file("out.jsonl"))
        .lines()
        .map(Exports::json)
        .map(item -> item.path("_parent_id").asText() + " " + item.path("id"))
        .toList();
  }

  @Test
  void itResumesAtTheParentWhereItStoppedAndKeysEachChildByItsParent() {
    new Stepper(job(), false).copy(4);

    assertThat(runJob().error()).isNull();
    assertThat(exported()).containsExactlyInAnyOrderElementsOf(allChildren());
    assertThat(api.requests).hasSize(11).allMatch(request -> "k".equals(request.header("X-Key")));
  }

  @Test
  void aParentThatHasGoneIsCounted() {
    error =
        parent -> {
          parents.remove("e");
          return parents.contains(parent) ? null : MockServer.Reply.of(404, "");
        };
    assertThat(runJob().last().remarks().parentsGone()).isOne();
    assertThat(exported()).containsExactlyInAnyOrderElementsOf(allChildren());
  }

  @Test
  void anyOtherNotFoundFailsUntilItIsMended() {
    error = parent -> parent.equals("e") ? MockServer.Reply.of(404, "") : null;
    assertThat(runJob().error().message()).contains("404", "\"e\"", "still among the parents");
    assertThat(runJob().error().code()).isEqualTo(ErrorCode.BAD_REPLY);
    parents.remove("e");
    assertThat(runJob().error()).isNull();
    assertThat(exported()).containsExactlyInAnyOrderElementsOf(allChildren());
  }

  @Test
  void aLimitThatRefusesEveryOtherCallOnlySlowsItDown() {
    AtomicInteger calls = new AtomicInteger();
    error =
        parent ->
            calls.incrementAndGet() % 2 == 0
                ? MockServer.Reply.of(429, "", "Retry-After", "0.001")
                : null;
    assertThat(runJob().error()).isNull();
    assertThat(exported()).containsExactlyInAnyOrderElementsOf(allChildren());
  }
}
