package io.pagekeel.internal.endpoint;

import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.group.GroupSpec;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What an endpoint serves.
 *
 * @param home the folder of its keys and spools
 * @param databases by name; every dataset's database is among them
 */
public record EndpointSettings(
    Path home,
    Map<String, DatabaseUrl> databases,
    List<DatasetSpec> datasets,
    List<GroupSpec> groups,
    Limits limits,
    DatasetTools.ToolSet tools) {
  public EndpointSettings(
      Path home,
      Map<String, DatabaseUrl> databases,
      List<DatasetSpec> datasets,
      List<GroupSpec> groups,
      Limits limits) {
    this(home, databases, datasets, groups, limits, DatasetTools.ToolSet.EACH);
  }

  public EndpointSettings(
      Path home, Map<String, DatabaseUrl> databases, List<DatasetSpec> datasets, Limits limits) {
    this(home, databases, datasets, List.of(), limits);
  }

  /**
   * How long things last, and how much runs at once.
   *
   * @param poolSize connections to each database
   * @param spoolTtl how long a spool lasts after it was last read
   * @param spoolQuota bytes, for all spools together
   * @param rateLimit calls a second, for each client
   * @param snapshotTtl how long a job may keep a snapshot, unless that is its closing one
   */
  public record Limits(
      Duration cursorTtl,
      Duration statementTimeout,
      int poolSize,
      Duration spoolTtl,
      long spoolQuota,
      int rateLimit,
      Duration snapshotTtl) {
    public static final Limits DEFAULT =
        new Limits(
            Duration.ofMinutes(15),
            Duration.ofMinutes(2),
            8,
            Duration.ofHours(1),
            10_000_000_000L,
            1000,
            Duration.ofMinutes(15));

    /**
     * For an endpoint that serves only its own user, who has no configuration to raise a limit in.
     */
    public static final Limits PRIVATE =
        new Limits(
            DEFAULT.cursorTtl,
            Duration.ofHours(1),
            DEFAULT.poolSize,
            Duration.ofDays(1),
            Long.MAX_VALUE,
            DEFAULT.rateLimit,
            DEFAULT.snapshotTtl);

    public Limits withCursorTtl(Duration ttl) {
      return new Limits(
          ttl, statementTimeout, poolSize, spoolTtl, spoolQuota, rateLimit, snapshotTtl);
    }
  }
}
