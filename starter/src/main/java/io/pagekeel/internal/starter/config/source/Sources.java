package io.pagekeel.internal.starter.config.source;

import io.pagekeel.internal.starter.config.job.ConfigKinds;
import java.util.List;

/** Every kind of source. */
public final class Sources {
  public static final ConfigKinds<SourceKind> KINDS =
      new ConfigKinds<>(
          List.of(
              new JavaKind(), new McpKind(), new HttpKind(), new ReportKind(), new DatasetKind()));

  private Sources() {}
}
