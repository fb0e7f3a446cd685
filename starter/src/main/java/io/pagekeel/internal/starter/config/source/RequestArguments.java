package io.pagekeel.internal.starter.config.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.activities.apis.paging.ApiRequest;
import io.pagekeel.internal.activities.engine.template.BodyTemplate;
import io.pagekeel.internal.activities.engine.template.Placeholder;
import io.pagekeel.internal.activities.engine.template.TextTemplate;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.WebConfig;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.web.Links;
import io.pagekeel.internal.web.Web;
import io.pagekeel.internal.workflows.JobId;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Puts a run's arguments, tenant and environment into an API's request, where they stay text. In a
 * job that has none of these, braces mean nothing.
 */
record RequestArguments(JobEntry job) {
  private static final String ID = "id";

  /** Stands in for every value while a job is read without a run. */
  private static final String SAMPLE = "x";

  private static final Pattern HEADER_VALUE = Pattern.compile("[!-~]([ -~]*[!-~])?");

  URI url(Setting written) {
    return url(written, false);
  }

  /** Leaves {@link ApiRequest#PARENT} in it, percent-encoded. */
  URI urlWithId(Setting written) {
    return url(written, true);
  }

  private URI url(Setting written, boolean takesId) {
    if (names().isEmpty()) {
      return takesId
          ? WebConfig.url(
              written, text -> text.replace(ApiRequest.PARENT, Links.encode(ApiRequest.PARENT)))
          : WebConfig.url(written);
    }
    UrlTemplate template = written.as(UrlTemplate::parse);
    WebConfig.url(written, unused -> template.sample());
    for (Placeholder placeholder : template.placeholders()) {
      if (!names().contains(placeholder.name()) && !(takesId && placeholder.name().equals(ID))) {
        throw written.error(
            "has " + placeholder + ", which is none of the job's parameters",
            Suggestions.suggest(placeholder.name(), names())
                + " Write a brace that is meant as text as {{ or }}.");
      }
    }
    try {
      return template.fill(
          placeholder ->
              names().contains(placeholder.name())
                  ? value(placeholder)
                  : TextNode.valueOf(ApiRequest.PARENT));
    } catch (PagekeelException e) {
      throw e.code() == ErrorCode.ROW_REJECTED ? unsendable(e.getMessage()) : e;
    }
  }

  /** A body, or a tool's arguments. */
  ObjectNode body(Setting written) {
    ObjectNode body = written.jsonObject();
    return names().isEmpty() ? body : body.setAll((ObjectNode) template(written).fill(this::value));
  }

  /** Leaves out a GraphQL query, in which a value would be code. That takes variables. */
  private BodyTemplate template(Setting written) {
    ObjectNode body = written.jsonObject();
    if (ApiConventionsConfig.hasGraphQlQuery(body)) {
      body.remove("query");
    }
    return written.asTemplate(unused -> new BodyTemplate(body, names()));
  }

  /** How the server at {@code url} is called, by the keys of {@code section}. */
  Web.Settings server(Setting section, URI url) {
    Web.Settings written = WebConfig.read(section, url);
    Map<String, String> headers = new LinkedHashMap<>(written.headers());
    headers.replaceAll((name, text) -> TextTemplate.parse(text, names()).fill(this::inHeader));
    return written
        .withHeaders(headers)
        .withOAuth(OAuthConfig.read(section, job, written.timeout()));
  }

  private String inHeader(Placeholder placeholder) {
    String value = value(placeholder).asText();
    if (!HEADER_VALUE.matcher(value).matches()) {
      throw unsendable(
          "its value for "
              + placeholder
              + " in a header is not printable ASCII without spaces at its ends");
    }
    return value;
  }

  /** Whether the listing's first request, or that for its parents, holds this value. */
  boolean isInListing(String name) {
    return Stream.of(job.from(), job.from().get("for_each"))
        .anyMatch(
            section ->
                isInHeaders(name, section)
                    || Stream.of("http", "mcp").anyMatch(key -> isInUrl(name, section.get(key)))
                    || Stream.of("body", "arguments")
                        .anyMatch(key -> isInBody(name, section.get(key))));
  }

  boolean isInUrl(String name, Setting url) {
    return url.isSet() && url.as(UrlTemplate::parse).placeholders().contains(new Placeholder(name));
  }

  boolean isInHeaders(String name, Setting section) {
    return section.get("headers").entries().values().stream()
        .anyMatch(
            header ->
                TextTemplate.parse(header.text(), names())
                    .placeholders()
                    .contains(new Placeholder(name)));
  }

  private boolean isInBody(String name, Setting body) {
    return body.isSet() && template(body).placeholders().contains(new Placeholder(name));
  }

  /**
   * Refuses a job whose runs would ask for the same items, although they are for different ones.
   */
  void refuseUnused() {
    ParametersConfig parameters = new ParametersConfig(job);
    boolean usesId = job.from().get("for_each").isSet() || job.from().get("one").isSet();
    if (usesId && parameters.names().contains(ID)) {
      throw job.get("parameters")
          .error(
              "has \"id\", and {id} stands for the id of an item or a parent",
              "Give the parameter another name.");
    }
    for (String name : parameters.varying()) {
      if (!isInListing(name)) {
        throw job.from()
            .error(
                "does not say where {" + name + "} goes, so every run would list the same items",
                "Put {"
                    + name
                    + "} in the URL, the body, the arguments or a header. For GraphQL, put it in"
                    + " \"variables\". A Java source takes none.");
      }
    }
  }

  private Set<String> names() {
    Set<String> names = new TreeSet<>(new ParametersConfig(job).names());
    if (job.from().get("client").isSet()) {
      names.addAll(List.of(JobId.TENANT, JobId.ENVIRONMENT));
    }
    return names;
  }

  private JsonNode value(Placeholder placeholder) {
    String value = valueOf(placeholder.name()).orElse(SAMPLE);
    if (value.contains(ApiRequest.PARENT)) {
      throw unsendable("its value for " + placeholder + " holds " + ApiRequest.PARENT);
    }
    return TextNode.valueOf(value);
  }

  /**
   * Empty while the job is read without a run. Refuses a tenant or an environment that the run
   * lacks.
   */
  Optional<String> valueOf(String name) {
    ParametersConfig parameters = new ParametersConfig(job);
    if (!JobId.RESERVED.contains(name)) {
      return Optional.ofNullable(job.id().parameters().get(name)).map(JsonNode::asText);
    }
    RowOwner owner = parameters.owner();
    String value = name.equals(JobId.TENANT) ? owner.tenant() : owner.environment();
    if (value != null) {
      return Optional.of(value);
    }
    if (!parameters.runsAsCaller()) {
      throw job.from()
          .get("client")
          .error(
              "must name a client that has the " + name + " which the job uses",
              "Name such a client, or write \"client: caller\".");
    }
    if (job.id().arguments().containsKey(JobId.TENANT)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \""
              + job.id().name()
              + "\" uses its caller's "
              + name
              + ", and this client has none",
          "Run it as a client that has one.");
    }
    return Optional.empty();
  }

  private PagekeelException unsendable(String problem) {
    return ErrorCode.INVALID_ARGUMENT.error(
        "the request of job \"" + job.id().name() + "\" cannot be sent: " + problem,
        "Give another value.");
  }
}
