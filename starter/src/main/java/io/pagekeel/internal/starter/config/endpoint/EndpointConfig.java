package io.pagekeel.internal.starter.config.endpoint;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Masking;
import io.pagekeel.internal.endpoint.group.GroupSpec;
import io.pagekeel.internal.endpoint.http.ListenerSettings;
import io.pagekeel.internal.endpoint.http.Tls;
import io.pagekeel.internal.endpoint.keys.MaskSecret;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sections {@code databases}, {@code endpoint} and {@code datasets}. */
public final class EndpointConfig {
  private final Path home;
  private final Setting databases;
  private final Setting endpoint;
  private final Setting datasets;
  private final Setting jobs;
  private final ClientsConfig clients;

  public EndpointConfig(Setting root, Path home) {
    this.home = home;
    databases = root.get("databases");
    endpoint = root.get("endpoint");
    clients = new ClientsConfig(root.get("clients"), endpoint.get("oidc"));
    datasets = root.get("datasets");
    jobs = root.get("jobs");
    // A command names its dataset after a table, and offers it to nobody as a tool.
    if (root.command().isEmpty()) {
      datasets.entries().forEach(DatasetConfig::checkNames);
    }
  }

  public ClientsConfig clients() {
    return clients;
  }

  public ListenerSettings listener() {
    Setting tls = endpoint.get("tls");
    Setting publicUrl = endpoint.get("public_url");
    return new ListenerSettings(
        endpoint.get("listen").as(Parsers::listen, new ListenerSettings.Listen("127.0.0.1", 8765)),
        tls.isSet() ? new Tls(tls.get("certificate").path(), tls.get("key").path()) : null,
        publicUrl.isSet() ? publicUrl.as(Parsers::httpUrl) : null,
        endpoint.get("allowed_hosts").names().stream()
            .map(host -> host.toLowerCase(Locale.ROOT).replaceFirst(":\\d+$", ""))
            .collect(Collectors.toSet()),
        endpoint.get("allowed_origins").names().stream()
            .map(origin -> origin.toLowerCase(Locale.ROOT).replaceFirst("/$", ""))
            .collect(Collectors.toSet()),
        clients.issuerId());
  }

  public Optional<ListenerSettings.Listen> metricsListen() {
    return endpoint.get("metrics_listen").optional(Parsers::listen);
  }

  /** Empty for standard error. */
  public Optional<Path> auditLog() {
    Setting file = endpoint.get("audit_log");
    return file.isSet() ? Optional.of(file.path()) : Optional.empty();
  }

  public boolean servesJobTools() {
    return endpoint.get("job_tools").as(Parsers::flag, false);
  }

  /** How many runs of jobs with parameters one client may have under way. */
  public int maxOpenRuns() {
    return endpoint.get("max_open_runs").as(Parsers.upTo(10_000), 10);
  }

  /** How long a link to a job's output works. */
  public Duration linkTtl() {
    return endpoint.get("link_ttl").as(Parsers::duration, Duration.ofMinutes(15));
  }

  public boolean servesAnything() {
    return servesJobTools() || !datasetNames().isEmpty();
  }

  public Set<String> datasetNames() {
    return datasets.entries().keySet();
  }

  /** Settings for serving every dataset. */
  public EndpointSettings settings() {
    if (!servesAnything()) {
      throw datasets.error(
          "is empty, so there is nothing to serve", "Add a dataset with a \"table\".");
    }
    return settings(datasetNames());
  }

  /** Settings for serving these datasets alone, which asks for no other database's URL. */
  public EndpointSettings settings(Collection<String> names) {
    List<DatasetSpec> specs = new ArrayList<>();
    List<GroupSpec> groups = new ArrayList<>();
    Masking secret = new Masking(Map.of(), new MaskSecret(home));
    datasets
        .entries()
        .forEach(
            (name, dataset) -> {
              if (names.contains(name) && DatasetConfig.isGroup(dataset)) {
                groups.add(
                    DatasetConfig.readGroup(
                        name, dataset, databases, clients, secret, hasJobWithSchema(name)));
              } else if (names.contains(name)) {
                specs.add(DatasetConfig.read(name, dataset, databases, clients, secret));
              }
            });
    groups.forEach(this::refuseNamesOfMembers);
    Map<String, DatabaseUrl> urls = new HashMap<>();
    for (DatasetSpec spec :
        Stream.concat(specs.stream(), groups.stream().map(GroupSpec::shared)).toList()) {
      urls.put(
          spec.database(), requireNonNull(databases.entries().get(spec.database())).databaseUrl());
    }
    EndpointSettings.Limits defaults =
        endpoint.command().isPresent()
            ? EndpointSettings.Limits.PRIVATE
            : EndpointSettings.Limits.DEFAULT;
    return new EndpointSettings(
        home,
        urls,
        specs,
        groups,
        new EndpointSettings.Limits(
            endpoint.get("cursor_ttl").as(Parsers::duration, defaults.cursorTtl()),
            endpoint.get("statement_timeout").as(Parsers::duration, defaults.statementTimeout()),
            endpoint.get("pool_size").as(Parsers.upTo(1000), defaults.poolSize()),
            endpoint.get("spool_ttl").as(Parsers::duration, defaults.spoolTtl()),
            endpoint.get("spool_quota").as(Parsers::bytes, defaults.spoolQuota()),
            endpoint.get("rate_limit").as(Parsers.upTo(1_000_000), defaults.rateLimit()),
            endpoint.get("snapshot_ttl").as(Parsers::duration, defaults.snapshotTtl())),
        endpoint
            .get("tools")
            .as(Parsers.oneOf(DatasetTools.ToolSet.class), DatasetTools.ToolSet.EACH));
  }

  /** Whether a job of this configuration copies the dataset with its full schema. */
  private boolean hasJobWithSchema(String dataset) {
    return jobs.entries().values().stream()
        .filter(
            job ->
                job.get("from").get("dataset").textSoFar().equals(dataset)
                    && !job.get("from").get("url").isSet())
        .anyMatch(job -> job.get("to").get("full_schema").as(Parsers::flag, false));
  }

  private void refuseNamesOfMembers(GroupSpec group) {
    datasets
        .entries()
        .forEach(
            (name, dataset) -> {
              if (group.mayHave(name)) {
                throw dataset.error(
                    "has a name that a table of the group \"" + group.name() + "\" may get",
                    "Rename one of the two.");
              }
            });
  }

  public String dataset(Setting reference) {
    datasets.referredToBy(reference);
    return reference.text();
  }
}
