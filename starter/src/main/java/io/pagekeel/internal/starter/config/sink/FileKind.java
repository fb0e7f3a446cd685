package io.pagekeel.internal.starter.config.sink;

import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.files.export.ExportFile;
import io.pagekeel.internal.activities.files.export.FileSink;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.parquet.ColumnType;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.source.DatasetKind;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Mode;
import io.pagekeel.internal.starter.wiring.OutputFolders;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** {@code to: {file: NAME}}: an export with its proof. */
public final class FileKind implements SinkKind {
  /**
   * An export.
   *
   * @param base its folder is made if it lies below this one; null to make none
   * @param home Pagekeel's home folder
   */
  public record Spec(ExportFile file, @Nullable Path base, Path home) implements SinkSpec {
    @Override
    public Sink open(Resources resources, RejectPolicy rejects) {
      return new FileSink(file, home);
    }

    @Override
    public void makeFolder() {
      if (base != null) {
        OutputFolders.make(file.root(), base);
      }
    }

    public LedgerSpec ledger() {
      return new LedgerSpec.InStore(file.ledgerFolder(), file.written(), home);
    }
  }

  @Override
  public String key() {
    return "file";
  }

  @Override
  public Section otherKeys() {
    return Section.of("spreadsheet", "types", "max_file_size").with("columns", ITEM_COLUMNS);
  }

  @Override
  public Spec read(JobEntry job) {
    Setting to = job.to();

    ExportFile.Options options =
        new ExportFile.Options(
            to.get("spreadsheet").as(Parsers::flag, false),
            types(to),
            to.get("max_file_size").as(Parsers::fileSize, ExportFile.UNLIMITED),
            job.zone());
    if (job.isOfCommand()) {
      return ofExportCommand(job, options);
    }
    ParametersConfig parameters = new ParametersConfig(job);
    ExportFile file = to.get("file").as(written -> file(job, written, options));
    Optional<LocalDate> date = job.id().date();
    // Jobs and dates that could write the same file share its ledger. A name with {time} is never
    // written twice, so its ledger is the job's own.
    boolean writesNoFile = job.id().isOfAllDates() || !parameters.isComplete();
    ExportFile own = writesNoFile || file.has(Placeholders.TIME) ? file.ownedBy(job.id()) : file;
    return new Spec(date.map(own::on).orElse(own), to.folder(), job.home());
  }

  /** The types that the job has chosen for Parquet, by the column's name. */
  static Map<String, String> types(Setting to) {
    Map<String, String> types = new TreeMap<>();
    to.get("types")
        .entries()
        .forEach((column, type) -> types.put(column, type.as(ColumnType::parse).toString()));
    return types;
  }

  /**
   * The ledger follows from the file's name alone, and only a name with placeholders makes folders.
   */
  private static Spec ofExportCommand(JobEntry job, ExportFile.Options options) {
    String written = job.to().get("file").text();
    String table = new ParametersConfig(job).dataset().get("table").text();
    Path folder = job.to().folder();
    return new Spec(
        ExportFile.of(folder, written, options).ofTable(table),
        Placeholders.hasAny(written) ? folder.toAbsolutePath() : null,
        job.home());
  }

  private static ExportFile file(JobEntry job, String written, ExportFile.Options options) {
    ParametersConfig parameters = new ParametersConfig(job);
    String name = parameters.fileName(written);
    ExportFile file =
        ExportFile.of(
            job.to().folder(), parameters.fill(name), parameters.fixedLength(name), options);
    // One tenant's values must not show in the types of another's files.
    return file.inSeries(
        Json.write(Arrays.asList(name, job.id().tenant(), job.id().environment())));
  }

  @Override
  public LedgerSpec ledger(JobEntry job) {
    return read(job).ledger();
  }

  @Override
  public RowFormat format(JobEntry job) {
    return read(job).file().pages().rows();
  }

  /** Only with {@code {time}}, which gives each pass a file of its own. */
  @Override
  public boolean takesRowsAgain(JobEntry job) {
    return read(job).file().has(Placeholders.TIME);
  }

  @Override
  public Optional<Mode> forEachTable(JobEntry job, boolean incremental) {
    ExportFile file = read(job).file();
    if (!file.has(Placeholders.TABLE)) {
      return Optional.empty();
    }
    if (!job.from().get("dataset").isSet()) {
      throw job.to().get("file").error("has {table}, which takes a dataset", "Write the name out.");
    }
    return Optional.of(
        new Mode.TableFiles(
            new DatasetKind().reference(job), file, incremental, job.to().folder(), job.home()));
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    definition.addValues(
        "its sink", job.to(), "file", "spreadsheet", "columns", "types", "max_file_size");
    definition.addFolder("the folder of its file", job.to().get("file"));
  }
}
