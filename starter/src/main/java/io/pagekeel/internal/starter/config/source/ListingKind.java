package io.pagekeel.internal.starter.config.source;

import com.fasterxml.jackson.core.JsonPointer;
import io.pagekeel.internal.activities.apis.listing.CallRateLimiter;
import io.pagekeel.internal.activities.apis.listing.ChangedAtFilter;
import io.pagekeel.internal.activities.apis.listing.ChildListings;
import io.pagekeel.internal.activities.apis.listing.ItemMapping;
import io.pagekeel.internal.activities.apis.listing.ItemType;
import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.activities.apis.listing.Listing;
import io.pagekeel.internal.activities.apis.listing.ListingReader;
import io.pagekeel.internal.activities.apis.listing.ListingRun;
import io.pagekeel.internal.activities.apis.listing.ListingSource;
import io.pagekeel.internal.activities.apis.listing.SingleListing;
import io.pagekeel.internal.activities.engine.source.ItemLookup;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.starter.wiring.SourceSpec;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source that is someone else's listing. A subclass says only how one page is asked for. */
abstract class ListingKind implements SourceKind {
  private static final Section KEYS =
      Section.of("id", "after", "after_value", "single_use", "max_requests_per_second", "client");

  /** Ledgers hold a hash of these keys' values, in this order, so the list never changes. */
  private static final String[] REQUEST_KEYS = {
    "http", "body", "mcp", "tool", "arguments", "java", "items"
  };

  private static final Pattern CREDENTIAL_HEADER =
      Pattern.compile(
          "(?i).*(auth|cookie|credential|jwt|key|pass|secret|session|signature|token).*");

  /** How a listing is called, as it is configured. */
  interface ListerSpec {
    Lister open(Resources resources);
  }

  /** How one item is asked for, as it is configured. */
  interface LookupSpec {
    ItemLookup open(
        Resources resources, ItemMapping items, ListingRun run, CallRateLimiter rateLimiter);
  }

  /** The other components are those of {@link Listing}. */
  record ListingSpec(
      ListerSpec lister,
      ItemMapping items,
      @Nullable JsonPointer afterValue,
      boolean singleUse,
      Listing.Relist relist,
      @Nullable ChangedAtFilter changedAt) {
    Listing open(Resources resources) {
      return new Listing(lister.open(resources), items, afterValue, singleUse, relist, changedAt);
    }
  }

  /** A job's {@code for_each}, and how many parents' children are asked for at once. */
  record Parents(ListingSpec listing, int lanes) {}

  /**
   * A source.
   *
   * @param interval the least time between calls
   */
  record Spec(
      ListingSpec listing,
      Optional<Parents> parents,
      Optional<LookupSpec> one,
      String request,
      RowFormat format,
      ListingRun run,
      Duration interval)
      implements SourceSpec {
    @Override
    public Source open(Resources resources) {
      Listing own = listing.open(resources);
      CallRateLimiter rateLimiter = new CallRateLimiter(interval);
      ListingReader reader =
          parents.isEmpty()
              ? new SingleListing(own, rateLimiter)
              : new ChildListings(
                  parents.get().listing().open(resources), own, parents.get().lanes(), rateLimiter);
      return new ListingSource(
          reader,
          request,
          format,
          run,
          one.map(lookup -> lookup.open(resources, listing.items(), run, rateLimiter)));
    }
  }

  /** Present if the job can ask for single items. */
  Optional<LookupSpec> one(JobEntry job) {
    return Optional.empty();
  }

  /** Present if the job lists the children of each of many parents. */
  Optional<Parents> parents(JobEntry job) {
    return Optional.empty();
  }

  @Override
  public boolean findsChanges(JobEntry job) {
    return job.from().get("changed_at").isSet();
  }

  @Override
  public RowOwner owner(JobEntry job, Resources resources) {
    return new ParametersConfig(job).owner();
  }

  /** The keys that it takes beside those of every listing. */
  abstract Section ownKeys();

  abstract ListerSpec lister(Setting from, RequestArguments arguments);

  /** Whether the source can go on after an item's key. */
  boolean resumesAfterKey(Setting from) {
    return from.get("after").isSet();
  }

  @Override
  public Section otherKeys() {
    return ownKeys().and(KEYS);
  }

  @Override
  public SourceSpec read(JobEntry job, RowFormat format) {
    Setting from = job.from();
    Optional<Parents> parents = parents(job);
    job.setting()
        .refuse(
            "has no effect on a listing, whose own request says how large a page is", "page_size");
    if (parents.isEmpty()) {
      job.setting()
          .refuse(
              "has no effect on a listing without \"for_each\", whose pages follow one another",
              "lanes");
    }
    RequestArguments arguments = new RequestArguments(job);
    TargetRowsConfig rows = new TargetRowsConfig(job);
    ItemMapping items =
        rows.withOwners(
            new ItemMapping(
                from.get("id").as(Parsers::pointer),
                columns(job.to(), format),
                parents.isPresent()));
    ListerSpec lister = lister(from, arguments);
    arguments.refuseUnused();
    return new Spec(
        listing(from, lister, items),
        parents,
        one(job),
        request(from),
        format,
        rows.read(items),
        from.get("max_requests_per_second").as(Parsers::interval, Duration.ZERO));
  }

  ListingSpec listing(Setting section, ListerSpec lister, ItemMapping items) {
    JsonPointer afterValue =
        resumesAfterKey(section)
            ? section.get("after_value").as(Parsers::pointer, items.id())
            : null;
    Listing.Relist relist =
        section
            .get("relist")
            .as(
                text -> Parsers.flag(text) ? Listing.Relist.ALWAYS : Listing.Relist.NEVER,
                Listing.Relist.IF_IN_DOUBT);
    return new ListingSpec(
        lister,
        items,
        afterValue,
        section.get("single_use").as(Parsers::flag, false),
        relist,
        ApiConventionsConfig.changedAt(section));
  }

  /** A job that has none of the later keys has the hash that release 0.1.0 gave it. */
  private static String request(Setting from) {
    String plain = Digests.id(from.values(REQUEST_KEYS), choosingHeaders(from));
    if (Stream.of("for_each", "oauth", "changed_at").noneMatch(key -> from.get(key).isSet())) {
      return plain;
    }
    return Digests.id(plain, laterChoices(from), from.get("for_each").values("http"));
  }

  private static List<Object> laterChoices(Setting from) {
    Setting parents = from.get("for_each");
    return List.of(
        parents.values("body", "items", "id"),
        choosingHeaders(parents),
        from.get("oauth").values("client_id", "scope", "audience"),
        from.get("changed_at").values("at", "param", "format"));
  }

  private static Map<String, ItemMapping.Mapped> columns(Setting to, RowFormat format) {
    if (format == RowFormat.JSONL) {
      to.refuse("has no effect on JSON Lines, which hold whole items", "columns");
    }
    Map<String, ItemMapping.Mapped> columns = new LinkedHashMap<>();
    to.get("columns").entries().forEach((name, column) -> columns.put(name, mapped(column)));
    return columns;
  }

  private static ItemMapping.Mapped mapped(Setting column) {
    if (!column.isMapping()) {
      return new ItemMapping.Mapped(column.as(Parsers::pointer), null);
    }

    return new ItemMapping.Mapped(
        column.get("at").as(Parsers::pointer),
        column.get("type").optional(ItemType::parse).orElse(null));
  }

  /**
   * A header may choose an account or a version. Credentials are left out, so that they can be
   * replaced in the middle of a pass.
   */
  private static Map<String, String> choosingHeaders(Setting from) {
    Map<String, String> headers = new TreeMap<>();
    for (Map.Entry<String, Setting> header : from.get("headers").entries().entrySet()) {
      if (!CREDENTIAL_HEADER.matcher(header.getKey()).matches()) {
        headers.put(header.getKey().toLowerCase(Locale.ROOT), header.getValue().text());
      }
    }
    return headers;
  }

  /** Defines the source by these keys, and by those that say how any listing is read. */
  void defineBy(JobEntry job, JobDefinition definition, String... keys) {
    Setting from = job.from();
    definition.add(
        "its source",
        () ->
            List.of(
                key(),
                from.values(keys),
                from.values(
                    "items",
                    "id",
                    "next",
                    "has_more",
                    "total",
                    "until_empty",
                    "after",
                    "after_value",
                    "errors",
                    "relist"),
                choosingHeaders(from),
                laterChoices(from)));
    definition.addValues("whether it ignores hints", from, "ignore_hints");
    ParametersConfig parameters = new ParametersConfig(job);
    definition.add("its parameters", () -> new TreeSet<>(parameters.names()));
    definition.add(
        "its tenant or environment",
        () -> parameters.runsAsCaller() ? "caller" : parameters.owner());
    definition.addValues("the rows of its table", job.to(), TargetRowsConfig.KEYS);
  }
}
