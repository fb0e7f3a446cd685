package io.pagekeel.internal.starter.config;

import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Setting;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** A job's {@code after}: the job whose completion starts it. */
final class AfterConfig {
  private AfterConfig() {}

  /** Refuses a job that is not there, that has other arguments, or that leads back to this one. */
  static void check(JobEntry job) {
    Setting after = job.get("after");
    if (!after.isSet()) {
      return;
    }
    if (new ParametersConfig(job).hasRuns()) {
      new ParametersConfig(job).requireRunsOf(job.referredToBy(after), after);
    }
    Set<String> seen = new HashSet<>();
    for (JobEntry at = job; at.get("after").isSet(); at = at.referredToBy(at.get("after"))) {
      if (!seen.add(at.id().name())) {
        throw after.error(
            "leads into a circle of jobs, which would never end",
            "Remove \"after\" from one of " + new TreeSet<>(seen) + ".");
      }
    }
  }
}
