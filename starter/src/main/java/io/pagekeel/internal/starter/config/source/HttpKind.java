package io.pagekeel.internal.starter.config.source;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.apis.listing.ApiConventions;
import io.pagekeel.internal.activities.apis.listing.HttpItemLookup;
import io.pagekeel.internal.activities.apis.listing.HttpLister;
import io.pagekeel.internal.activities.apis.listing.ItemMapping;
import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.apis.paging.ApiRequest;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.web.Urls;
import io.pagekeel.internal.web.Web;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code from: {http: URL}}: a JSON API. */
final class HttpKind extends ListingKind {
  private static final int USUAL_LANES = 4;
  private static final String[] SERVER_KEYS = {
    "headers", "oauth", "timeout", "max_response", "ca", "proxy"
  };

  private enum Method {
    GET,
    POST
  }

  record Api(Web.Settings server, @Nullable ObjectNode body, ApiConventions conventions)
      implements ListerSpec {
    @Override
    public Lister open(Resources resources) {
      return new HttpLister(resources.web(server), body, conventions);
    }
  }

  @Override
  public String key() {
    return "http";
  }

  @Override
  Section ownKeys() {
    Section request =
        ApiConventionsConfig.KEYS
            .and("method", "body")
            .with(
                "next",
                Section.of(
                    "cursor", "param", "url", "link", "header", "offset", "page", "first", "http",
                    "body"));
    return request
        .with("one", new ValueShape.ValueOr(Section.of("http", "item")))
        .with("changed_at", ApiConventionsConfig.CHANGED_AT)
        .with("for_each", request.and("http", "id", "after", "after_value"));
  }

  @Override
  ListerSpec lister(Setting from, RequestArguments arguments) {
    return api(
        from,
        arguments,
        arguments.server(from, url(from, arguments)),
        ApiConventionsConfig.read(from, arguments));
  }

  private static URI url(Setting from, RequestArguments arguments) {
    Setting written = from.get("http");
    return from.get("for_each").isSet() ? arguments.urlWithId(written) : arguments.url(written);
  }

  private static Api api(
      Setting section,
      RequestArguments arguments,
      Web.Settings server,
      ApiConventions conventions) {
    Method usual = section.get("body").isSet() ? Method.POST : Method.GET;
    if (section.get("method").as(Parsers.oneOf(Method.class), usual) == Method.POST) {
      return new Api(server, arguments.body(section.get("body")), conventions);
    }
    section.refuse("cannot be sent with GET", "body");
    return new Api(server, null, conventions);
  }

  @Override
  Optional<LookupSpec> one(JobEntry job) {
    Setting from = job.from();
    Setting one = from.get("one");
    if (!one.isSet()) {
      return Optional.empty();
    }
    if (job.mode() != GroupSettings.Mode.RECONCILE || from.get("for_each").isSet()) {
      throw one.error("is for \"mode: reconcile\", without \"for_each\"", "Remove it.");
    }
    Setting written = one.isMapping() ? one.get("http") : one;
    RequestArguments arguments = new RequestArguments(job);
    URI url = arguments.urlWithId(written);
    Web.Settings server = arguments.server(from, url(from, arguments));
    if (!written.text().contains(ApiRequest.PARENT)
        || !Urls.origin(url).equals(Urls.origin(server.url()))) {
      throw written.error(
          "must be on the listing's server, and say where an item's id goes",
          "Write it as https://api.example.com/invoices/{id}.");
    }
    JsonPointer item =
        one.isMapping()
            ? one.get("item").as(Parsers::pointer, JsonPointer.empty())
            : JsonPointer.empty();
    refuseOthersItems(job, written);
    return Optional.of(
        (resources, items, run, rateLimiter) ->
            new HttpItemLookup(resources.web(server), url, item, items, run, rateLimiter));
  }

  /**
   * If the listing is asked for one tenant's items, and they do not say whose they are, {@code one}
   * must ask likewise.
   */
  private static void refuseOthersItems(JobEntry job, Setting one) {
    RequestArguments arguments = new RequestArguments(job);
    for (String owner : new TargetRowsConfig(job).ownersThatItemsLack()) {
      if (arguments.isInListing(owner)
          && !arguments.isInUrl(owner, one)
          && !arguments.isInHeaders(owner, job.from())) {
        throw one.error(
            "lacks {" + owner + "}, so it could give the item of another " + owner,
            "Put {"
                + owner
                + "} in it, or map the "
                + owner
                + "'s column under \"columns\", so that each item is checked.");
      }
    }
  }

  @Override
  Optional<Parents> parents(JobEntry job) {
    Setting from = job.from();
    Setting parents = from.get("for_each");
    if (!parents.isSet()) {
      return Optional.empty();
    }
    from.refuse("does not go with \"for_each\"", "single_use");
    from.get("next").refuse("does not go with \"for_each\"", "http", "body");
    if (!from.get("http").text().contains(ApiRequest.PARENT)
        && !Json.write(from.get("body").jsonObject()).contains(Json.write(ApiRequest.PARENT))) {
      throw from.get("http")
          .error(
              "does not say where a parent's id goes",
              "Put {id} in the URL, or \"{id}\" as a value in the body.");
    }
    RequestArguments arguments = new RequestArguments(job);
    URI url = arguments.url(parents.get("http"));
    boolean sharesServer =
        Urls.origin(url).equals(Urls.origin(url(from, arguments)))
            && Stream.of(SERVER_KEYS).noneMatch(key -> parents.get(key).isSet());
    ItemMapping items = new ItemMapping(parents.get("id").as(Parsers::pointer), Map.of(), false);
    Web.Settings server = arguments.server(sharesServer ? from : parents, url);
    ApiConventions conventions =
        ApiConventionsConfig.read(
            parents, arguments, ApiConventionsConfig.read(from, arguments).ignoreHints());
    ListingSpec listing = listing(parents, api(parents, arguments, server, conventions), items);
    return Optional.of(
        new Parents(
            listing, job.get("lanes").as(Parsers.upTo(ReadSettings.MAX_LANES), USUAL_LANES)));
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    defineBy(job, definition, "method", "body");
    definition.addUrl("the address of its source", job.from().get("http"));
    Setting one = job.from().get("one");
    definition.addUrl("the address of its single items", one.isMapping() ? one.get("http") : one);
    definition.addUrl("the address of its parents", job.from().get("for_each").get("http"));
  }
}
