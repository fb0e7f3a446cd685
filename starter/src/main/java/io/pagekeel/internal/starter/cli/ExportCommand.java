package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.starter.config.CommandConfig;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobsConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.run.LocalRun;
import io.pagekeel.internal.starter.wiring.Extensions;
import io.pagekeel.internal.starter.wiring.JobCatalog;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobRun;
import io.pagekeel.internal.workflows.StartRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Export one table or view, with no configuration. Run it again to resume.",
    sortOptions = false,
    footer = "%nExample:%n  pagekeel export postgres://me@localhost/shop invoices invoices.parquet")
final class ExportCommand implements Callable<Integer> {

  private static final String STANDARD_OUTPUT = "-";

  @Parameters(
      index = "0",
      paramLabel = "URL",
      description =
          "postgres://user@host:port/database. The password may come from PGPASSWORD or .pgpass.")
  String url = "";

  @Parameters(
      index = "1",
      paramLabel = "TABLE",
      description = "As in SQL: invoices, sales.invoices.")
  String table = "";

  @Parameters(
      index = "2",
      paramLabel = "FILE",
      description =
          "A path or s3://BUCKET/KEY that ends in .parquet, .csv or .jsonl. The last two may add"
              + " .gz or .zst. With -, standard output.")
  String file = "";

  @Option(
      names = "--where",
      converter = Converters.Where.class,
      paramLabel = "SQL",
      description = "Only the rows that pass this expression, such as \"status = 'paid'\".")
  @Nullable String where;

  @Option(
      names = "--exclude",
      paramLabel = "NAMES",
      description = "Columns to leave out, separated by commas.")
  List<String> exclude = new ArrayList<>();

  @Option(
      names = "--mask",
      paramLabel = "COLUMN=KIND",
      description =
          "Replace a column's values, as in email=email. The kinds are hash, email, null and"
              + " value:TEXT. Repeat it for more.")
  List<String> masks = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description =
          "In Parquet, give a column another type, such as \"amount=decimal(18,2)\". Repeat it for"
              + " more.")
  Map<String, String> types = new TreeMap<>();

  @Option(
      names = "--max-file-size",
      converter = Converters.FileSize.class,
      paramLabel = "SIZE",
      description = "Split the export into parts of this size, such as 256MB. FILE needs {part}.")
  @Nullable String maxFileSize;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "For standard output: csv or jsonl.")
  StreamExport.@Nullable Format format;

  @Option(
      names = "--order",
      paramLabel = "TERMS",
      description = "Such as \"created_at desc, id\". Default: the primary key.")
  String order = "";

  @Option(
      names = "--columns",
      paramLabel = "NAMES",
      description = "Separated by commas. Default: all.")
  String columns = "";

  @Option(
      names = "--key",
      paramLabel = "NAMES",
      description = "The columns that identify a row of a view.")
  String key = "";

  @Option(
      names = "--page-size",
      converter = Converters.PageSize.class,
      paramLabel = "ROWS",
      description = "Default: 100000, or fewer to stay within 12 MiB.")
  @Nullable Integer pageSize;

  @Option(
      names = "--lanes",
      converter = Converters.Lanes.class,
      paramLabel = "N",
      description = "How many ranges to read side by side. Default: 3, above 50000 rows.")
  @Nullable Integer lanes;

  @Mixin ConsistencyOptions consistency = new ConsistencyOptions();

  @Option(
      names = "--spreadsheet",
      description = "In CSV, keep text that starts like a formula as text.")
  boolean spreadsheet;

  @Option(names = "--restart", description = "Discard an unfinished export to FILE.")
  boolean restart;

  @Mixin RowSecurityOption rowSecurity = new RowSecurityOption();

  @Mixin CommonOptions options = new CommonOptions();

  @Override
  public Integer call() throws InterruptedException {
    JobId id = JobId.of(file);
    CommandConfig flags =
        new CommandConfig("export", id, datasetName(), url)
            .dataset("table", table)
            .dataset("columns", columns)
            .dataset("exclude", Parsers.commaSeparated(exclude))
            .dataset("mask", Assignments.read("--mask", "email=email", masks))
            .dataset("where", where)
            .dataset("order", order)
            .dataset("key", key)
            .dataset("row_security", rowSecurity.value())
            .job("page_size", pageSize)
            .job("lanes", lanes);
    consistency.addTo(flags);
    if (file.equals(STANDARD_OUTPUT)) {
      return new StreamExport(id, flags.to("stdout", streamFormat())).run();
    }
    if (format != null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "--format is for standard output, and a file's name gives its format",
          "Leave it out, or write - for FILE.");
    }
    Map<String, String> typesByColumn = new TreeMap<>();
    types.forEach((column, type) -> typesByColumn.put(column.strip(), type));
    flags
        .to("file", file)
        .to("spreadsheet", spreadsheet)
        .to("types", typesByColumn)
        .to("max_file_size", maxFileSize);
    Config config = CommonOptions.config(flags, options.home());
    JobsConfig jobs = config.jobs();
    try (JobCatalog catalog = config.catalog(jobs.specs(), Extensions.NONE)) {
      JobRun run = jobs.run(id, StartRequest.of(restart), /* attended= */ true);
      return new ForegroundRunner(jobs, id, options.json)
          .run(new LocalRun(catalog, run, options::temporal));
    }
  }

  private RowFormat streamFormat() {
    if (format == null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "standard output has no name to tell its format", "Add --format csv or --format jsonl.");
    }
    if (options.json
        || (lanes != null && lanes > 1)
        || !types.isEmpty()
        || maxFileSize != null
        || (spreadsheet && format != StreamExport.Format.CSV)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "standard output takes no --json, --lanes, --type or --max-file-size, and --spreadsheet"
              + " only for CSV",
          "Leave that out, or export to a file.");
    }
    if (format == StreamExport.Format.JSONL) {
      return RowFormat.JSONL;
    }
    return spreadsheet ? RowFormat.SPREADSHEET : RowFormat.CSV;
  }

  /** The table without its schema, so that two spellings of one table resume each other. */
  private String datasetName() {
    return table
        .replaceFirst("^(\"[^\"]*\"|[^.\"]*)\\.", "")
        .replace("\"", "")
        .toLowerCase(Locale.ROOT);
  }
}
