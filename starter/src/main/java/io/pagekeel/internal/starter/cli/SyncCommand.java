package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.starter.config.CommandConfig;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.sink.IcebergKind;
import io.pagekeel.internal.starter.run.LocalRun;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Make one database's tables equal to another's, with no configuration. Run it again to"
            + " resume, or to move what differs.",
    sortOptions = false,
    footer = "%nExample:%n  pagekeel sync postgres://reader@prod/shop postgres://me@warehouse/shop")
final class SyncCommand implements Callable<Integer> {
  private static final JobId JOB = JobId.of("sync");

  @Parameters(
      index = "0",
      paramLabel = "SOURCE_URL",
      description = "postgres://user@host:port/database. It is only read.")
  String sourceUrl = "";

  @Parameters(
      index = "1",
      paramLabel = "TARGET_URL",
      description = "The database that gets the copies, or a lake, such as iceberg:s3://lake/shop.")
  String targetUrl = "";

  @Option(
      names = "--tables",
      paramLabel = "PATTERNS",
      description = "Such as \"public.*,sales.orders\". Default: every table.")
  List<String> tables = new ArrayList<>();

  @Option(names = "--except", paramLabel = "PATTERNS", description = "The tables to leave out.")
  List<String> except = new ArrayList<>();

  @Option(
      names = "--full-schema",
      description =
          "Copy every definition too, so that an application runs on the copy. It needs pg_dump.")
  boolean fullSchema;

  @Option(
      names = "--exclude",
      paramLabel = "COLUMNS",
      description = "The columns to leave out, such as \"users.ssn,*.password_hash\".")
  List<String> exclude = new ArrayList<>();

  @Option(
      names = "--mask",
      paramLabel = "COLUMN=KIND",
      description =
          "Replace a column's values, as in users.email=email. The kinds are hash, email, null and"
              + " value:TEXT. Repeat it for more.")
  List<String> masks = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "TABLE=SQL",
      description =
          "Only the rows of that table that pass, as in \"orders=placed > now() - interval '90"
              + " days'\". Repeat it for more.")
  List<String> where = new ArrayList<>();

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      description = "The schema of every copy. Default: each table's own.")
  @Nullable String schema;

  @Option(
      names = "--changed-at",
      paramLabel = "COLUMNS",
      description =
          "Read only the changed rows of a table that has one of these stamps, and compare it once"
              + " a day.")
  List<String> changedAt = new ArrayList<>();

  @Option(
      names = "--changed-at-zone",
      paramLabel = "ZONE",
      description = "The zone of stamps of type timestamp, such as UTC.")
  @Nullable String zone;

  @Option(
      names = "--full",
      description = "Compare every table now. In a lake, write every file again.")
  boolean full;

  @Option(
      names = "--triggers",
      paramLabel = "CHOICE",
      description = "fire (default) or skip the target's triggers.")
  GroupSettings.Triggers triggers = GroupSettings.Triggers.FIRE;

  @Option(
      names = "--max-rejects",
      paramLabel = "ROWS",
      converter = Converters.MaxRejects.class,
      description = "Set up to so many refused rows aside, and go on. Default: none.")
  int maxRejects;

  @Option(
      names = "--max-delete",
      paramLabel = "[TABLE=]SHARE",
      description =
          "The share of a table's rows that one run may delete. Default: 10%%. Repeat it for single"
              + " tables, as in public.queue=100%%.")
  List<String> maxDelete = new ArrayList<>();

  @Option(
      names = "--page-size",
      converter = Converters.PageSize.class,
      paramLabel = "ROWS",
      description = "Default: 100000, or fewer to stay within 12 MiB.")
  @Nullable Integer pageSize;

  @Option(
      names = "--adopt",
      description = "Take over tables that hold rows which this mirror did not write.")
  boolean adopt;

  @Option(
      names = "--dry-run",
      description = "Show each table's method and the DDL, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description =
          "In a lake, give each column of that name another type, such as \"amount=decimal(18,2)\"."
              + " Repeat it for more.")
  List<String> types = new ArrayList<>();

  @Option(
      names = "--keep-snapshots",
      paramLabel = "DURATION",
      description =
          "In a lake, for how long a snapshot stays once another has taken its place. Default: 7d.")
  @Nullable String keepSnapshots;

  @Mixin ConsistencyOptions consistency = new ConsistencyOptions();

  @Mixin RowSecurityOption rowSecurity = new RowSecurityOption();

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws InterruptedException {
    Config config = CommonOptions.config(consistency.addTo(flags()), options.home());
    JobsConfig jobs = config.jobs();
    StartRequest start = new StartRequest(false, false, full, null, null, null, null);
    try (JobCatalog catalog = config.catalog(jobs.specs(), Extensions.NONE)) {
      if (dryRun) {
        return DryRun.show(catalog.get(JOB), start, options.json);
      }
      return new ForegroundRunner(jobs, JOB, options.json)
          .listingRejectsWith("TARGET_URL")
          .run(
              new LocalRun(catalog, jobs.run(JOB, start, /* attended= */ true), options::temporal));
    }
  }

  private CommandConfig flags() {
    List<String> stamps = Parsers.commaSeparated(changedAt);
    if (zone != null && stamps.isEmpty()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--changed-at-zone has no effect without --changed-at",
          "Name the stamps' columns, or leave it out.");
    }
    CommandConfig config =
        new CommandConfig("sync", JOB, JOB.name(), sourceUrl)
            .dataset("tables", tables.isEmpty() ? List.of("*.*") : tables)
            .dataset("except", except)
            .dataset("exclude", exclude)
            .dataset("mask", Assignments.read("--mask", "users.email=email", masks))
            .dataset("where", Assignments.read("--where", "\"orders=status = 'paid'\"", where))
            .dataset("changed_at", stamps)
            .dataset("changed_at_zone", zone)
            .dataset("row_security", rowSecurity.value())
            .job("mode", GroupSettings.Mode.MIRROR)
            .job("adopt", adopt)
            .job("page_size", pageSize)
            .job("max_delete", deleteLimits())
            .job("rejects", maxRejects == 0 ? null : Map.of("max", maxRejects))
            .to("schema", schema);
    return targetUrl.startsWith(IcebergKind.SCHEME) ? intoLake(config) : intoDatabase(config);
  }

  private CommandConfig intoDatabase(CommandConfig config) {
    if (!types.isEmpty() || keepSnapshots != null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--type and --keep-snapshots are for a lake, and the target is a database",
          "Leave them out.");
    }
    return config.targetDatabase(targetUrl).to("full_schema", fullSchema).to("triggers", triggers);
  }

  private CommandConfig intoLake(CommandConfig config) {
    if (fullSchema
        || triggers != GroupSettings.Triggers.FIRE
        || maxRejects > 0
        || !changedAt.isEmpty()
        || dryRun) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--full-schema, --triggers, --max-rejects, --changed-at and --dry-run are for a database,"
              + " and the target is a lake",
          "Leave them out.");
    }
    return config
        .to("iceberg", targetUrl.substring(IcebergKind.SCHEME.length()))
        .to("types", types.isEmpty() ? null : Assignments.read("--type", "amount=text", types))
        .to("keep_snapshots", keepSnapshots);
  }

  /** The value of the key {@code max_delete}. */
  private Map<String, String> deleteLimits() {
    Map<String, String> shares = new LinkedHashMap<>();
    for (String written : Parsers.commaSeparated(maxDelete)) {
      int equalsSign = written.lastIndexOf('=');
      if (equalsSign < 0) {
        shares.put("default", written);
        continue;
      }
      String table = written.substring(0, equalsSign);
      // Without quotes, a table of this name would set the share of every table.
      shares.put(
          table.equalsIgnoreCase("default") ? "\"default\"" : table,
          written.substring(equalsSign + 1));
    }
    return shares;
  }
}
