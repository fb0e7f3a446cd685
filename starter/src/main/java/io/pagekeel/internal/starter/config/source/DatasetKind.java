package io.pagekeel.internal.starter.config.source;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.engine.dataset.TrustedKeys;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.WebConfig;
import io.pagekeel.internal.starter.wiring.DatasetReference;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.web.Web;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * {@code from: {dataset: NAME}}: a dataset of this configuration, or of the endpoint at {@code
 * url}.
 */
public final class DatasetKind implements SourceKind {
  /** Never applies, because each call to an endpoint sets its own timeout. */
  private static final Duration UNUSED_TIMEOUT = Duration.ofMinutes(1);

  private static final String[] DEFINING_KEYS = {
    "table",
    "tables",
    "except",
    "where",
    "exclude",
    "changed_at_zone",
    "columns",
    "order",
    "key",
    "consistency",
    "filters",
    "changed_at",
    "tenant_column",
    "environment_column",
    "tenant_setting",
    "environment_setting"
  };

  @Override
  public String key() {
    return "dataset";
  }

  @Override
  public Section otherKeys() {
    return Section.of("client", "filters", "url", "token", "trust", "ca", "proxy");
  }

  @Override
  public boolean findsChanges(JobEntry job) {
    return true;
  }

  @Override
  public DatasetReference read(JobEntry job, RowFormat format) {
    job.to().refuse("is for the items of an API; a dataset has its own \"columns\"", "columns");
    job.to().refuse("is for the items of an API; a dataset has its own", TargetRowsConfig.KEYS);
    return reference(job);
  }

  @Override
  public RowOwner owner(JobEntry job, Resources resources) {
    return reference(job).owner(resources);
  }

  public DatasetReference reference(JobEntry job) {
    return reference(job, job.id().parameters());
  }

  /** With these values for the job's parameters. */
  public DatasetReference reference(JobEntry job, Map<String, JsonNode> parameters) {
    Map<String, JsonNode> filters = new HashMap<>();
    job.from()
        .get("filters")
        .entries()
        .forEach((name, value) -> filters.put(name, filterValue(job, value)));
    filters.putAll(parameters);
    Set<String> window = new HashSet<>(parameters.keySet());
    window.addAll(DatesConfig.filtersWithDate(job));
    return job.from().get("url").isSet()
        ? remote(job.from(), filters, window)
        : hosted(job, filters, window);
  }

  private static JsonNode filterValue(JobEntry job, Setting value) {
    if (!value.isList()) {
      return DatesConfig.filterValue(job, value.text());
    }
    return Json.MAPPER
        .createArrayNode()
        .addAll(value.names().stream().map(text -> DatesConfig.filterValue(job, text)).toList());
  }

  private static DatasetReference remote(
      Setting from, Map<String, JsonNode> filters, Set<String> window) {
    from.refuse("has no effect beside \"url\", where the token says who calls", "client");
    if (!from.get("trust").isSet()) {
      throw from.get("trust")
          .error(
              "is missing",
              "Save \"pagekeel keys public\" of the endpoint to a file, and name that file.");
    }
    Path authority = WebConfig.authority(from);
    Proxies proxies = WebConfig.proxies(from);
    Web.Settings endpoint =
        new Web.Settings(
            from.get("url").as(Parsers::httpUrl),
            Map.of("Authorization", "Bearer " + from.get("token").as(Parsers::token)),
            UNUSED_TIMEOUT,
            SignedPage.MAX_BYTES,
            authority,
            proxies);
    URI keys = from.get("trust").as(text -> TrustedKeys.locate(text, from.folder()));
    return new DatasetReference.Remote(
        endpoint,
        new TrustedKeys(keys, authority, proxies),
        from.get("dataset").text(),
        filters,
        window);
  }

  private static DatasetReference hosted(
      JobEntry job, Map<String, JsonNode> filters, Set<String> window) {
    Setting from = job.from();
    from.refuse("has no effect without \"url\"", "token", "trust", "ca", "proxy");
    RowOwner owner = new ParametersConfig(job).owner();
    // This process holds the database's credentials anyway, so it may read in bulk.
    Identity client = new Identity(clientName(job), owner.tenant(), owner.environment(), true);
    return new DatasetReference.Hosted(
        client, job.endpoint().dataset(from.get("dataset")), filters, window);
  }

  /**
   * All clients of a tenant share a run. Whoever starts it is checked against the dataset's {@code
   * clients} then.
   */
  private static String clientName(JobEntry job) {
    ParametersConfig parameters = new ParametersConfig(job);
    String own = job.root().command().orElse("job:" + job.id().name());
    if (parameters.runsAsCaller()) {
      return parameters.dataset().get("clients").names().stream().findFirst().orElse(own);
    }
    return job.from().get("client").as(Function.identity(), own);
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    Setting from = job.from();
    definition.add(
        "its source", () -> List.of(from.values("dataset", "filters"), from.get("url").isSet()));
    ParametersConfig parameters = new ParametersConfig(job);
    definition.add("its parameters", () -> new TreeSet<>(parameters.names()));
    if (from.get("url").isSet()) {
      definition.addUrl("the address of its source", from.get("url"));
      return;
    }
    Supplier<Setting> dataset = parameters::dataset;
    definition.add("its dataset", () -> dataset.get().values(DEFINING_KEYS));
    definition.add("its dataset's masks", () -> dataset.get().values("mask"));
    definition.add("its dataset's row_security", () -> dataset.get().values("row_security"));
    definition.add(
        "its tenant or environment",
        () -> parameters.runsAsCaller() ? "caller" : parameters.owner());
    definition.addDatabase(
        "its source database", () -> job.database(dataset.get().get("database")));
  }
}
