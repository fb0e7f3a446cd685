package io.pagekeel.internal.starter.setup;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.endpoint.Endpoint;
import io.pagekeel.internal.endpoint.check.DatasetCheck;
import io.pagekeel.internal.endpoint.check.Finding;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.group.ServedGroup;
import io.pagekeel.internal.endpoint.http.Tls;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.endpoint.ClientsConfig;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.starter.wiring.JobSpec;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.LoggerFactory;

/** Checks everything that a configuration names. A mistake in the file itself is thrown. */
public final class ConfigCheck {

  private ConfigCheck() {}

  public static List<Finding> of(Config config) {
    EndpointConfig served = config.endpoint();
    List<JobSpec> jobs = config.jobs().specs();
    try (HistoryRecorder historyRecorder = new HistoryRecorder(config, warning -> {})) {
      historyRecorder.checkReceivers();
    }
    Set<Finding> findings = new LinkedHashSet<>();
    if (!served.datasetNames().isEmpty() || jobs.isEmpty()) {
      checkEndpoint(served, findings);
    }
    for (JobSpec job : jobs) {
      String name = job.id().name();
      checkClients(name, config, findings);
      config
          .jobs()
          .schedule(name)
          .ifPresent(schedule -> findings.addAll(ScheduleCheck.of(name, schedule)));
      config.jobs().sample(name).ifPresent(sample -> findings.addAll(checkJob(sample, config)));
    }
    return List.copyOf(findings);
  }

  private static void checkEndpoint(EndpointConfig config, Set<Finding> findings) {
    ClientsConfig clients = config.clients();
    if (clients.anyoneCanCall()) {
      clients.authenticator();
    }
    config.metricsListen();
    Optional.ofNullable(config.listener().tls()).ifPresent(Tls::load);
    try (Endpoint endpoint = new Endpoint(config.settings(), Clock.systemUTC(), entry -> {})) {
      if (endpoint.keys().exists()) {
        endpoint.keys().signer();
      }
      Map<String, Database> databases = new LinkedHashMap<>();
      endpoint
          .datasets()
          .forEach(dataset -> databases.put(dataset.spec().database(), dataset.database()));
      endpoint
          .groups()
          .forEach(group -> databases.put(group.spec().shared().database(), group.database()));
      databases.forEach((name, database) -> checkRole(name, database, findings));
      for (ServedDataset dataset : endpoint.datasets()) {
        findings.addAll(DatasetCheck.run(dataset, clients.all(), clients.tenantsComeFromClaims()));
      }
      endpoint.groups().forEach(group -> checkGroup(group, clients, findings));
    }
  }

  private static void checkRole(String name, Database database, Set<Finding> findings) {
    try {
      DatasetCheck.ofRole(database, name).ifPresent(findings::add);
    } catch (PagekeelException e) {
      // The check of each dataset of this database reports the same failure.
      LoggerFactory.getLogger(ConfigCheck.class).debug("role not checked", e);
    }
  }

  private static void checkGroup(ServedGroup group, ClientsConfig clients, Set<Finding> findings) {
    List<Identity> readers = clients.all().stream().filter(group.spec()::allows).toList();
    boolean fromClaims =
        clients.tenantsComeFromClaims() && !group.spec().shared().access().clients().isEmpty();
    try {
      for (SourceTables.Table table : group.describe(null).tables()) {
        if (table.problem() != null) {
          findings.add(
              Finding.unusable(table.dataset(), new ErrorReply(table.problem()).toException()));
          continue;
        }
        group
            .member(table.dataset())
            .ifPresent(
                member -> findings.addAll(DatasetCheck.run(member.dataset(), readers, fromClaims)));
      }
    } catch (PagekeelException e) {
      findings.add(Finding.unusable(group.spec().name(), e));
    }
  }

  private static void checkClients(String job, Config config, Set<Finding> findings) {
    for (String client : new TreeSet<>(config.jobs().offer(job).clients())) {
      if (!config.jobs().identifier(job).mayRunAs(config.endpoint().clients().named(client))) {
        findings.add(
            new Finding(
                Finding.Code.CLIENT_CANNOT_RUN,
                job,
                "it runs as its caller, and client \"" + client + "\" may not read its dataset",
                "List the client under the dataset's \"clients\", or remove it from the job's."));
      }
    }
  }

  private static List<Finding> checkJob(JobSpec spec, Config config) {
    try (JobCatalog catalog = config.catalog(List.of(spec), Extensions.NONE)) {
      return new JobCheck(spec).run(catalog.get(spec.id()));
    } catch (PagekeelException e) {
      // A Java handler is only in the team's own worker.
      return e.code() == ErrorCode.UNKNOWN_JOB
          ? List.of()
          : List.of(Finding.unusable(spec.id().name(), e));
    }
  }
}
