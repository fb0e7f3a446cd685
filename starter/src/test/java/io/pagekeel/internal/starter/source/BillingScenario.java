package io.pagekeel.internal.starter.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.fixture.Scenario;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AutoClose;

/** An API of invoices, two to a page, and a table to compare it with. */
abstract class BillingScenario extends Scenario {
  static final String PAGING =
      "items: /data, id: /id, next: {cursor: /next, param: cursor}, expired: [{status: 410}]";

  /** By id. */
  final Map<String, JsonNode> items = Collections.synchronizedMap(new LinkedHashMap<>());

  /** The ids that a listing leaves out. */
  final Set<String> unlisted = ConcurrentHashMap.newKeySet();

  /** Cursors of an earlier era have expired. */
  final AtomicInteger era = new AtomicInteger();

  volatile BiPredicate<MockServer.Request, JsonNode> lists = (request, item) -> true;

  @AutoClose final MockServer api = new MockServer(this::answer);

  /** Takes JSON with single quotes. */
  void put(String... written) {
    for (String text : written) {
      JsonNode item = ExactJson.read(text.replace('\'', '"').getBytes(UTF_8)).orElseThrow();
      items.put(ExactJson.text(item.get("id")), item);
    }
  }

  MockServer.Reply answer(MockServer.Request request) {
    Optional<String> id = idIn(request);
    if (id.isPresent()) {
      JsonNode item = items.get(id.get());
      return item == null ? MockServer.Reply.of(404, "{}") : reply(item);
    }
    return page(request, request.parameter("cursor"))
        .map(BillingScenario::reply)
        .orElse(MockServer.Reply.of(410, "gone"));
  }

  private static MockServer.Reply reply(JsonNode body) {
    return MockServer.Reply.ok(new String(ExactJson.bytes(body), UTF_8));
  }

  /** Empty if the cursor has expired. */
  Optional<JsonNode> page(MockServer.Request request, String cursor) {
    String prefix = "era" + era + "at";
    if (cursor != null && !cursor.startsWith(prefix)) {
      return Optional.empty();
    }
    List<JsonNode> listed =
        List.copyOf(items.values()).stream()
            .filter(
                item ->
                    !unlisted.contains(ExactJson.text(item.get("id"))) && lists.test(request, item))
            .toList();
    int from = cursor == null ? 0 : Integer.parseInt(cursor.substring(prefix.length()));
    int to = Math.min(listed.size(), from + 2);
    ObjectNode page =
        Json.MAPPER.createObjectNode().put("next", to < listed.size() ? prefix + to : null);
    page.putArray("data").addAll(listed.subList(Math.min(from, to), to));
    return Optional.of(page);
  }

  static Optional<String> idIn(MockServer.Request request) {
    Matcher path = Pattern.compile(".*/invoices/([^/]+)").matcher(request.url().getRawPath());
    return path.matches() ? Optional.of(URLDecoder.decode(path.group(1), UTF_8)) : Optional.empty();
  }

  List<String> askedIds() {
    return List.copyOf(api.requests).stream().flatMap(request -> idIn(request).stream()).toList();
  }

  List<JsonNode> lines(String report) {
    return Exports.text(user.file(report)).lines().map(Exports::json).toList();
  }

  /** Each line as its kind and key, and "repaired" if it is. */
  List<String> reported(String report) {
    return lines(report).stream()
        .map(
            line ->
                line.get("kind").asText()
                    + " "
                    + line.get("key")
                        .valueStream()
                        .map(JsonNode::asText)
                        .collect(Collectors.joining(","))
                    + (line.has("repaired") ? " repaired" : ""))
        .toList();
  }

  static JobStatus completed(JobStatus status) {
    assertThat(status.error()).isNull();
    assertThat(status.state()).isEqualTo(JobState.COMPLETED);
    return status;
  }

  static AbstractStringAssert<?> failed(JobStatus status, ErrorCode code) {
    assertThat(status.error()).as("a failure with %s", code).isNotNull();
    assertThat(status.error().code()).as(status.error().message()).isEqualTo(code);
    return assertThat(status.error().message() + ". " + status.error().nextStep());
  }
}
