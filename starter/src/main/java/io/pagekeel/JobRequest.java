package io.pagekeel;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Names one run of a job.
 *
 * @param arguments a value for each of the job's parameters: a string, a number, a boolean, or a
 *     list of those
 * @param client the configured client to run as. A job with {@code client: caller} needs it, and no
 *     other takes it
 */
public record JobRequest(String job, Map<String, Object> arguments, @Nullable String client) {
  public JobRequest {
    arguments = Collections.unmodifiableMap(new TreeMap<>(arguments));
  }

  /** For a job without parameters. */
  public static JobRequest of(String job) {
    return new JobRequest(job, Map.of(), null);
  }
}
