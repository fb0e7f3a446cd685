package io.pagekeel.internal.starter.config.sink;

import io.pagekeel.internal.starter.config.job.ConfigKinds;
import io.pagekeel.internal.starter.config.job.JobEntry;
import java.util.List;

/** Every kind of sink. */
public final class Sinks {
  /** Those that a configuration file may choose. */
  public static final ConfigKinds<SinkKind> KINDS =
      new ConfigKinds<>(
          List.of(
              new IcebergKind(),
              new TableKind(),
              new WebhookKind(),
              new HandlerKind(),
              new FileKind()));

  private static final SinkKind STANDARD_OUTPUT = new StandardOutputKind();

  private Sinks() {}

  public static SinkKind of(JobEntry job) {
    return STANDARD_OUTPUT.isChosenIn(job.to()) ? STANDARD_OUTPUT : KINDS.of(job.to());
  }
}
