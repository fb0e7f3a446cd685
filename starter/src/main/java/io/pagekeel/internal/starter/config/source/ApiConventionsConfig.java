package io.pagekeel.internal.starter.config.source;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.apis.listing.ApiConventions;
import io.pagekeel.internal.activities.apis.listing.ChangedAtFilter;
import io.pagekeel.internal.activities.apis.listing.TotalLocation;
import io.pagekeel.internal.activities.apis.paging.CursorPaging;
import io.pagekeel.internal.activities.apis.paging.HeaderPaging;
import io.pagekeel.internal.activities.apis.paging.LastKeyPaging;
import io.pagekeel.internal.activities.apis.paging.LinkPaging;
import io.pagekeel.internal.activities.apis.paging.NumberPaging;
import io.pagekeel.internal.activities.apis.paging.OffsetPaging;
import io.pagekeel.internal.activities.apis.paging.Paging;
import io.pagekeel.internal.activities.apis.paging.UrlPaging;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that say how a server's replies are read, and how its next page is asked for. */
final class ApiConventionsConfig {
  private static final int HIGHEST_STATUS = 599;
  private static final Pattern GRAPHQL =
      Pattern.compile("(?s)\\s*((query|fragment)\\b|\\{|#).*}\\s*");
  private static final Pattern GRAPHQL_URL =
      Pattern.compile("(?i)/(graphql|gql)\\b|[?&]query=(query(%20|[ +({])|\\{|%7B)|persistedQuery");
  static final Section KEYS =
      Section.of(
              "headers",
              "timeout",
              "ca",
              "proxy",
              "max_response",
              "items",
              "has_more",
              "until_empty",
              "errors",
              "ignore_hints",
              "relist")
          .with("total", new ValueShape.ValueOr(Section.of("header")))
          .with("total_pages", new ValueShape.ValueOr(Section.of("header")))
          .with("expired", new ValueShape.OneOrMany(Section.of("status", "contains")))
          .with(
              "oauth",
              Section.of(
                  "token_url", "client_id", "client_secret", "refresh_token", "scope", "audience"));

  static final Section CHANGED_AT =
      Section.of("at", "param", "overlap")
          .with("format", ValueShape.choice(ChangedAtFilter.Format.class))
          .with("param_format", ValueShape.choice(ChangedAtFilter.ParameterFormat.class));

  private ApiConventionsConfig() {}

  static ApiConventions read(Setting from, RequestArguments arguments) {
    return read(from, arguments, false);
  }

  /** Takes the default of {@code ignore_hints}, which {@code for_each} has from its job. */
  static ApiConventions read(Setting from, RequestArguments arguments, boolean ignoreHints) {
    return new ApiConventions(
        from.get("items").as(Parsers::pointer),
        paging(from, arguments),
        from.get("has_more").optional(Parsers::pointer).orElse(null),
        total(from.get("total")),
        totalPages(from),
        from.get("until_empty").as(Parsers::flag, false),
        from.get("single_use").as(Parsers::flag, false),
        from.get("after").optionalText(),
        from.get("expired").items().stream().map(ApiConventionsConfig::sign).toList(),
        errors(from),
        from.get("ignore_hints").as(Parsers::flag, ignoreHints));
  }

  private static @Nullable TotalLocation total(Setting total) {
    if (total.isMapping()) {
      return new TotalLocation(null, total.get("header").text().strip().toLowerCase(Locale.ROOT));
    }
    return total.isSet() ? new TotalLocation(total.as(Parsers::pointer), null) : null;
  }

  private static @Nullable TotalLocation totalPages(Setting from) {
    Setting pages = from.get("total_pages");
    Setting next = from.get("next");
    if (pages.isSet() && !(next.get("page").isSet() && next.get("first").isSet())) {
      throw pages.error(
          "needs numbered pages, and the number of the first",
          "Write \"next\" as {page: NAME, first: 1}, or with first: 0 if the API counts from 0.");
    }
    return total(pages);
  }

  private static @Nullable JsonPointer errors(Setting from) {
    ObjectNode body = from.get("body").jsonObject();
    boolean isGraphQl =
        hasGraphQlQuery(body)
            || body.path("extensions").has("persistedQuery")
            || GRAPHQL_URL.matcher(requireNonNullElse(from.get("http").optionalText(), "")).find();
    return from.get("errors")
        .optional(Parsers::pointer)
        .orElse(isGraphQl ? JsonPointer.compile("/errors") : null);
  }

  static boolean hasGraphQlQuery(ObjectNode body) {
    return GRAPHQL.matcher(body.path("query").asText()).matches();
  }

  static @Nullable ChangedAtFilter changedAt(Setting from) {
    Setting changedAt = from.get("changed_at");
    if (!changedAt.isSet()) {
      return null;
    }
    ChangedAtFilter.Format format =
        changedAt
            .get("format")
            .as(Parsers.oneOf(ChangedAtFilter.Format.class), ChangedAtFilter.Format.ISO);
    return new ChangedAtFilter(
        changedAt.get("at").as(Parsers::pointer),
        changedAt.get("param").text(),
        format,
        changedAt
            .get("param_format")
            .as(
                Parsers.oneOf(ChangedAtFilter.ParameterFormat.class),
                ChangedAtFilter.ParameterFormat.valueOf(format.name())),
        changedAt
            .get("overlap")
            .as(
                text ->
                    text.strip().matches("0 ?(ms|[smhd])?")
                        ? Duration.ZERO
                        : Parsers.duration(text),
                ChangedAtFilter.USUAL_OVERLAP));
  }

  private static Paging paging(Setting from, RequestArguments arguments) {
    Setting next = from.get("next");
    if (!next.isSet() && from.get("after").isSet()) {
      return new LastKeyPaging();
    }
    List<String> ways =
        Stream.of("cursor", "url", "link", "header", "offset", "page")
            .filter(
                way ->
                    way.equals("link")
                        ? next.get(way).as(Parsers::flag, false)
                        : next.get(way).isSet())
            .toList();
    if (ways.size() != 1) {
      throw next.error(
          "must say in one way how to get the next page",
          "Give {cursor: POINTER, param: NAME}, {header: NAME, param: NAME}, {url: POINTER}, {link:"
              + " true}, {offset: NAME} or {page: NAME}; or leave it out, and give \"after\".");
    }
    String way = ways.get(0);
    refuseUnless(way, next, List.of("cursor"), "http", "body");
    refuseUnless(way, next, List.of("cursor", "header"), "param");
    refuseUnless(way, next, List.of("offset", "page"), "first");
    Setting own = next.get(way);
    Optional<Integer> first = next.get("first").optional(ApiConventionsConfig::zeroOrOne);
    return switch (way) {
      case "cursor" -> cursorPaging(next, arguments);
      case "url" -> new UrlPaging(own.as(Parsers::pointer));
      case "header" ->
          new HeaderPaging(own.text().strip().toLowerCase(Locale.ROOT), next.get("param").text());
      case "offset" -> new OffsetPaging(own.text(), first.orElse(0));
      case "page" -> new NumberPaging(own.text(), first.orElse(null));
      default -> new LinkPaging();
    };
  }

  private static void refuseUnless(String way, Setting next, List<String> ways, String... keys) {
    if (!ways.contains(way)) {
      next.refuse("has no effect without \"" + String.join("\" or \"", ways) + "\"", keys);
    }
  }

  private static int zeroOrOne(String text) {
    if (!text.strip().matches("[01]")) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "it is neither 0 nor 1", "Write the number from which the API counts.");
    }
    return Integer.parseInt(text.strip());
  }

  private static Paging cursorPaging(Setting next, RequestArguments arguments) {
    URI url = next.get("http").isSet() ? arguments.url(next.get("http")) : null;
    ObjectNode body = next.get("body").isSet() ? arguments.body(next.get("body")) : null;
    return new CursorPaging(
        next.get("cursor").as(Parsers::pointer), next.get("param").text(), url, body);
  }

  private static ApiConventions.ExpirySign sign(Setting sign) {
    if (!sign.get("status").isSet() && !sign.get("contains").isSet()) {
      throw sign.error(
          "has an empty entry",
          "Give it a \"status\", a text that the reply \"contains\", or both.");
    }
    return new ApiConventions.ExpirySign(
        sign.get("status").optional(Parsers.upTo(HIGHEST_STATUS)).orElse(null),
        sign.get("contains").optionalText());
  }
}
