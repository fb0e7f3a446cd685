package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.starter.config.endpoint.ClientsConfig;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.job.Repair;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.source.ReportKind;
import io.pagekeel.internal.starter.wiring.RowOwner;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What agents are told about a job, and who may run it through the job tools.
 *
 * @param scope an OAuth scope that grants it
 * @param writes whether it changes anything but its report
 * @param dataset the dataset of this configuration that it reads, if it reads one
 * @param remote whether it reads a dataset of another endpoint
 * @param compares whether it reconciles, or reads the report of a job that does
 */
public record JobOffer(
    @Nullable String description,
    List<String> parameters,
    boolean runsAsCaller,
    boolean writes,
    Set<String> clients,
    @Nullable String scope,
    @Nullable String dataset,
    boolean remote,
    boolean compares) {
  static JobOffer of(JobEntry job) {
    ParametersConfig parameters = new ParametersConfig(job);
    // Whoever may read a reconciliation's source may read the rows of its report.
    JobEntry origin = job.from().get("report").isSet() ? ReportKind.reconciliation(job) : job;
    Setting from = origin.from();
    boolean remote = from.get("url").isSet();
    boolean onlyCompares =
        job.mode() == GroupSettings.Mode.RECONCILE && job.repair() != Repair.AT_ONCE;
    return new JobOffer(
        job.get("description").optionalText(),
        parameters.names(),
        parameters.runsAsCaller(),
        !onlyCompares,
        clients(job),
        job.get("scope").optional(JobOffer::scope).orElse(null),
        remote ? null : from.get("dataset").optionalText(),
        remote,
        origin.mode() == GroupSettings.Mode.RECONCILE);
  }

  public boolean grants(Identity caller) {
    return clients.contains(caller.client()) || (scope != null && caller.scopes().contains(scope));
  }

  private static String scope(String text) {
    if (!text.strip().matches("[!#-\\[\\]-~]+")) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "it is not one OAuth scope", "Write a single word, such as reconcile or jobs:audit.");
    }
    return text.strip();
  }

  private static Set<String> clients(JobEntry job) {
    Setting granted = job.get("clients");
    ClientsConfig known = job.endpoint().clients();
    Set<String> clients = known.listedIn(granted);
    if (clients.isEmpty()) {
      return clients;
    }
    RowOwner owner = new RowOwner(new ParametersConfig(job).owner().tenant(), null);
    for (String client : clients) {
      if (!owner.admits(known.named(client))) {
        throw granted.error(
            "lists \"" + client + "\", whose tenant is not the job's",
            "Remove it, give that tenant a job of its own, or use \"client: caller\".");
      }
    }
    return clients;
  }
}
