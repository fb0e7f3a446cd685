package io.pagekeel.internal.starter.config.job;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.starter.config.setting.Setting;

/** A reconciliation's {@code report}. */
public final class ReportConfig {
  private ReportConfig() {}

  public static Location location(JobEntry job) {
    Setting report = job.get("report");
    if (!isNamed(job)) {
      return job.inStorage("reports", ".jsonl");
    }
    return report.as(
        written -> {
          ParametersConfig parameters = new ParametersConfig(job);
          String name = parameters.fill(parameters.reportName(written));
          return Location.parse(
              job.id().date().map(date -> Placeholders.withDate(name, date)).orElse(name),
              report.folder());
        });
  }

  /** Whether {@code report} is set, and the job has the arguments that fill its placeholders. */
  public static boolean isNamed(JobEntry job) {
    return job.get("report").isSet() && new ParametersConfig(job).isComplete();
  }
}
