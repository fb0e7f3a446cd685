package io.pagekeel.internal.activities.files.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.engine.template.BodyTemplate;
import io.pagekeel.internal.activities.engine.template.Placeholder;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.web.ExactJson;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a row or a page becomes a request. The same JSON always gives the same request.
 *
 * @param body null to send the JSON as it is, or with DELETE to send none
 */
public record RequestTemplate(Method method, UrlTemplate url, @Nullable BodyTemplate body) {
  /** The methods that a webhook may use. */
  public enum Method {
    POST,
    PUT,
    PATCH,
    DELETE
  }

  record Request(URI url, @Nullable String body) {}

  public static RequestTemplate postTo(URI url) {
    return new RequestTemplate(Method.POST, UrlTemplate.parse(url.toString()), null);
  }

  /** Whether its requests would say nothing about their rows. */
  public boolean ignoresRows() {
    return placeholders().isEmpty() && (body != null || method == Method.DELETE);
  }

  private List<Placeholder> placeholders() {
    return body == null
        ? url.placeholders()
        : Stream.concat(url.placeholders().stream(), body.placeholders().stream()).toList();
  }

  /** Outboxes store this. That of a plain POST is the one that release 0.2.0 gave its URL. */
  String identity() {
    if (method == Method.POST && body == null) {
      return Digests.id(url.written());
    }
    return Digests.id(url.written(), method.name(), body == null ? null : body.shape());
  }

  /** Refuses a placeholder that names no column. An API's items have no known columns. */
  void checkColumns(TableLayout layout) {
    List<String> columns = layout.names();
    if (columns.isEmpty()) {
      return;
    }
    for (Placeholder placeholder : placeholders()) {
      if (!columns.contains(placeholder.column())) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "the webhook's placeholder " + placeholder + " names no column of the job's rows",
            Suggestions.suggest(placeholder.column(), columns)
                + " Write a brace that is meant as text as {{ or }}.");
      }
    }
  }

  /** The columns that a row leaves out if they are SQL NULL. */
  static Set<String> jsonColumns(TableLayout layout) {
    return layout.columns().stream()
        .filter(column -> column.plainType().equals("json") || column.plainType().equals("jsonb"))
        .map(TableLayout.Shape::name)
        .collect(toSet());
  }

  /** Throws {@code row_rejected} if the row lacks a value, or has one that its URL cannot take. */
  Request fill(String json, Set<String> jsonColumns) {
    // A page is not parsed: it may be large, or nested too deep.
    JsonNode row =
        placeholders().isEmpty()
            ? Json.MAPPER.missingNode()
            : ExactJson.read(json.getBytes(UTF_8)).orElseThrow();
    Function<Placeholder, JsonNode> values = name -> name.valueIn(row, jsonColumns);
    if (body != null) {
      return new Request(url.fill(values), new String(ExactJson.bytes(body.fill(values)), UTF_8));
    }
    return new Request(url.fill(values), method == Method.DELETE ? null : json);
  }
}
