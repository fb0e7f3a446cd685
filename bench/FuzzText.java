package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.activities.apis.listing.ItemType;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.engine.template.BodyTemplate;
import io.pagekeel.internal.activities.engine.template.TextTemplate;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.endpoint.dataset.QueryOptions;
import io.pagekeel.internal.endpoint.page.GroupOrder;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.parquet.RowGroupWriter;
import io.pagekeel.internal.parquet.ValueDoesNotFitException;
import io.pagekeel.internal.postgres.keyset.Expression;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.TemporalConfig;
import io.pagekeel.internal.starter.config.job.JobSchedule;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.web.Links;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.web.RateLimits;
import io.pagekeel.internal.workflows.JobId;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The parsers that take text alone. None of them opens a file or a connection. */
final class FuzzText {
  private static final URI API = URI.create("https://api.example/items?page=1");
  private static final List<String> PARQUET_TYPES =
      List.of(
          "bigint", "double", "decimal(38,9)", "date", "time", "timestamptz", "uuid", "bigint[]");

  private static final UrlTemplate ITEM_URL =
      UrlTemplate.parse("https://api.example/items/{id}/notes?q={id}");

  private FuzzText() {}

  static void parse(String parser, String text) {
    switch (parser) {
      case "duration" -> {
        var unused = Parsers.duration(text).toMillis();
      }
      case "time" -> Parsers.instant(text);
      case "date" -> Parsers.date(text);
      case "size" -> Parsers.fileSize(text);
      case "tables" -> Parsers.tablePatterns(text);
      case "where" -> Expression.parse(text).sql();
      case "run" -> JobId.parse(text).parameters();
      case "json" -> ExactJson.read(text.getBytes(UTF_8));
      case "link" -> Links.withParameter(Links.resolve(API, text), "page", "2");
      case "type" -> ColumnType.parse(text);
      case "item-type" -> ItemType.parse(text);
      case "name" -> name(text);
      case "value" -> value(text);
      case "proxy" -> proxy(text);
      case "wait" -> waitHeaders(text);
      case "schedule" -> schedule(text);
      case "columns" -> {
        var unused = NamePattern.ofColumns(text).matcher().test(List.of("public", "users", text));
      }
      case "mask" -> Mask.parse(text);
      case "url" -> url(text);
      case "body" -> body(text);
      case "group-order" -> GroupOrder.parse(text, QueryOptions.NONE, List.of("month"));
      case "key" -> TemporalConfig.key(text);
      default -> throw new IllegalArgumentException("no parser " + parser);
    }
  }

  private static void name(String text) {
    String checked = Placeholders.checked(text, Placeholders.OF_FILES);
    String dated = Placeholders.withDate(checked, LocalDate.of(2026, 1, 31));
    Location.parse(Placeholders.withTime(dated, Instant.EPOCH), Path.of(""));
  }

  /** A value that does not fit is reported with its row's key, by the caller. */
  private static void value(String text) {
    for (String type : PARQUET_TYPES) {
      RowGroupWriter writer = new RowGroupWriter(List.of(new ParquetColumn("c", type, "text")));
      try {
        writer.addText(0, text.getBytes(UTF_8));
      } catch (ValueDoesNotFitException expected) {
        continue;
      }
      writer.endRow();
      writer.finish(byte[]::new);
    }
  }

  /** The text is both a URL with placeholders, and a value for one. */
  private static void url(String text) {
    URI filled = ITEM_URL.fill(unused -> TextNode.valueOf(text));
    boolean staysInPlace =
        API.getHost().equals(filled.getHost())
            && filled.getRawPath().matches("/items/[^/]+/notes")
            && filled.normalize().equals(filled)
            && filled.getRawQuery().matches("q=[^&]*");
    if (!staysInPlace) {
      throw new AssertionError("a value has left its place in " + filled);
    }
    UrlTemplate.parse(text).sample();
  }

  private static void body(String text) {
    new BodyTemplate(TextNode.valueOf(text)).fill(unused -> TextNode.valueOf(text));
    TextTemplate.parse(text, Set.of("id")).fill(unused -> text);
  }

  private static void proxy(String text) {
    Proxies.of(Map.of("HTTPS_PROXY", "proxy.example:3128", "NO_PROXY", text)).forUrl(API);
    Proxies.of(Map.of("HTTPS_PROXY", text)).forUrl(API);
  }

  private static void waitHeaders(String text) {
    RateLimits limits =
        new RateLimits(
            Map.of("retry-after", text, "x-ratelimit-reset", text, "x-ratelimit-remaining", "0"));
    limits.retryAfter();
    limits.untilReset();
  }

  private static void schedule(String text) {
    String yaml = "jobs: {job: {from: {java: a, id: /id}, to: {file: a.csv}, schedule: \"${AT}\"}}";
    Config.parse(yaml, Map.of("AT", text), note -> {})
        .jobs()
        .schedule("job")
        .map(JobSchedule::times)
        .ifPresent(times -> times.next(Instant.EPOCH, 3));
  }
}
