package io.pagekeel.internal.starter.config.sink;

import com.google.common.base.CharMatcher;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.OptionalModules;
import io.pagekeel.internal.activities.iceberg.mirror.LakeSettings;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.starter.config.job.DatesConfig;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import io.pagekeel.internal.starter.config.source.DatasetKind;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Mode;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** {@code to: {iceberg: FOLDER}}: an Iceberg table for each table of a dataset. */
public final class IcebergKind implements SinkKind {
  /** What a folder's name begins with where a command could also take a database or a file. */
  public static final String SCHEME = "iceberg:";

  @Override
  public String key() {
    return "iceberg";
  }

  @Override
  public Section otherKeys() {
    return Section.of("schema", "types", "keep_snapshots")
        .with("catalog", new ValueShape.Properties("uri"));
  }

  /** Refuses the job's keys that a lake cannot honour. */
  public Mode mode(JobEntry job) {
    if (job.mode() != GroupSettings.Mode.MIRROR || !job.from().get("dataset").isSet()) {
      throw job.to()
          .get("iceberg")
          .error(
              "takes a dataset and \"mode: mirror\"",
              "Give the job both. An API's items can go to Parquet files.");
    }
    if (new ParametersConfig(job).hasRuns() || DatesConfig.runsByDate(job)) {
      throw job.to()
          .get("iceberg")
          .error(
              "is one lake, which runs with other arguments, tenants or dates would overwrite",
              "Give each of them a job and a folder of its own.");
    }
    job.setting()
        .refuse("has no effect on a lake. A run with --full reads every row", "compare_every");
    return new Mode.IntoLake(
        new DatasetKind().reference(job),
        settings(job),
        catalog(job.to().get("catalog")),
        job.isOfCommand() ? job.to().folder().toAbsolutePath() : job.to().folder());
  }

  private static LakeSettings settings(JobEntry job) {
    OptionalModules.requireIceberg();
    Setting to = job.to();
    return new LakeSettings(
        to.get("iceberg").as(written -> folder(written, to.folder())),
        to.get("iceberg").text(),
        job.isOfCommand()
            ? "sync " + new ParametersConfig(job).selectionOfSync()
            : "job " + job.id().name(),
        job.isOfCommand() ? null : job.id().name(),
        to.get("schema").optionalText(),
        FileKind.types(to),
        to.get("keep_snapshots").as(Parsers::duration, LakeSettings.USUAL_KEEP_SNAPSHOTS),
        TableKind.deleteLimits(job),
        job.get("adopt").as(Parsers::flag, false),
        job.home());
  }

  private static Location folder(String written, Path base) {
    Location folder = Location.parse(written, base);
    // Readers take the locations in a table's metadata for URLs.
    if (written.isBlank() || CharMatcher.anyOf("{}?#").matchesAnyOf(folder.toString())) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "it is empty, or has a brace, a ? or a # in its path",
          "Write a folder such as s3://lake/shop or ./lake. Each table lies in SCHEMA/TABLE below"
              + " it.");
    }
    return folder;
  }

  /** Empty without a catalogue. */
  private static Map<String, String> catalog(Setting catalog) {
    if (!catalog.isSet()) {
      return Map.of();
    }
    Map<String, String> properties = new TreeMap<>(Map.of("uri", catalog.get("uri").text()));
    catalog.entries().forEach((name, value) -> properties.put(name, value.text()));
    return properties;
  }

  @Override
  public SinkSpec read(JobEntry job) {
    throw new IllegalStateException("each table of a lake has a sink of its own");
  }

  @Override
  public LedgerSpec ledger(JobEntry job) {
    LakeSettings lake = settings(job);
    return new LedgerSpec.InStore(lake.ledgerFolder(lake.ledgerName()), lake.written(), job.home());
  }

  @Override
  public RowFormat format(JobEntry job) {
    return RowFormat.PARQUET;
  }

  @Override
  public boolean takesRowsAgain(JobEntry job) {
    return true;
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    definition.addValues("its sink", job.to(), "iceberg", "schema", "types", "keep_snapshots");
    definition.addValues("its catalogue", job.to().get("catalog"), "uri", "warehouse");
    definition.addFolder("the folder of its lake", job.to().get("iceberg"));
  }
}
