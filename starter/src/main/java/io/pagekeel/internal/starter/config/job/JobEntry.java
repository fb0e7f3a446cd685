package io.pagekeel.internal.starter.config.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.tables.group.GroupSettings;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.starter.config.endpoint.DatasetConfig;
import io.pagekeel.internal.starter.config.endpoint.EndpointConfig;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.workflows.JobId;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.ZoneId;

/**
 * One entry of {@code jobs}, with what its keys may refer to.
 *
 * @param root the whole configuration
 */
public record JobEntry(
    JobId id, Setting setting, Setting root, EndpointConfig endpoint, Path home) {
  private static final int LONGEST_NAME = 200;

  public Setting get(String key) {
    return setting.get(key);
  }

  /** Whether the flags of {@code export} or {@code sync} describe the job, and not a file. */
  public boolean isOfCommand() {
    return root.command().isPresent();
  }

  public Setting from() {
    return get("from");
  }

  public Setting to() {
    return get("to");
  }

  public GroupSettings.Mode mode() {
    return get("mode").as(Parsers.oneOf(GroupSettings.Mode.class), GroupSettings.Mode.FULL);
  }

  public WriteMode write() {
    return to().get("write").as(Parsers.oneOf(WriteMode.class), WriteMode.UPSERT);
  }

  public Repair repair() {
    return get("repair").as(Repair::parse, Repair.NEVER);
  }

  /**
   * The name of the database that {@code reference} means. If it is not set, there must be only
   * one.
   */
  public String databaseName(Setting reference) {
    return DatasetConfig.database(reference, root.get("databases"));
  }

  /** The URL of the database that {@code reference} means. */
  public Setting database(Setting reference) {
    return requireNonNull(root.get("databases").entries().get(databaseName(reference)));
  }

  /** A file or folder of this job's own, in a folder of the home folder. */
  public Path inHome(String folder, String ending) {
    return home.resolve(folder).resolve(fileName(ending));
  }

  /** Likewise under {@code storage}, which every worker must see. */
  public Location inStorage(String folder, String ending) {
    return sharedInStorage(folder).resolve(fileName(ending));
  }

  /** A folder under {@code storage} that is the same for every job. */
  public Location sharedInStorage(String folder) {
    return storage(root, home).resolve(folder);
  }

  public static Location storage(Setting root, Path home) {
    return root.get("storage")
        .as(text -> Location.parse(text, root.folder()), new Location.OnDisk(home));
  }

  private String fileName(String ending) {
    String name = URLEncoder.encode(id.text(), UTF_8);
    boolean tooLong = name.length() > LONGEST_NAME && !id.arguments().isEmpty();
    return (tooLong ? "run-" + Digests.id(id.text()) : name) + ending;
  }

  /** In which its schedule and its {@code {date}} are read. */
  public ZoneId zone() {
    return ZoneId.of(JobSchedule.zoneId(get("time_zone")));
  }

  /** The job that {@code reference} names. */
  public JobEntry referredToBy(Setting reference) {
    return new JobEntry(
        JobId.of(reference.text()), root.get("jobs").referredToBy(reference), root, endpoint, home);
  }

  /** The same entry, for the job with these arguments. */
  public JobEntry as(JobId other) {
    return new JobEntry(other, setting, root, endpoint, home);
  }
}
