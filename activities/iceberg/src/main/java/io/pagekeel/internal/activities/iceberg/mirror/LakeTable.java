package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.activities.iceberg.catalog.IcebergErrors;
import io.pagekeel.internal.activities.iceberg.catalog.LakeCatalog;
import io.pagekeel.internal.activities.iceberg.catalog.MetadataVersions;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.storage.DurableFiles;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One Iceberg table of a job. Its text form is its folder. */
record LakeTable(TablePlace place, LakeCatalog catalog, LakeSettings settings) {
  /** Work on the table, which gives no result. */
  interface Work {
    void run() throws IOException;
  }

  /** Any job that writes this table has the same. */
  LakeLedger ledger() {
    String name = Json.write(List.of("table", place.schema(), place.name()));
    return new LakeLedger(
        settings.ledger(name).keepingFinishedPass(), settings.ledgerFolder(name).resolve("rows"));
  }

  /** Empty if it does not exist. */
  Optional<TableVersion> load() {
    return catalog
        .load(place)
        .map(operations -> new TableVersion(place, operations, operations.current()));
  }

  /** The list of its current snapshot, if no other writer has changed it since. */
  Optional<FileList> ownFiles() {
    Optional<TableVersion> own = load().filter(version -> version.whyNotOwn().isEmpty());
    own.ifPresent(TableVersion::requireManifests);
    return own.flatMap(TableVersion::files);
  }

  /**
   * The last complete pass, if the table still holds exactly its rows. The next pass may then keep
   * the table's files.
   */
  Optional<StagedSnapshot> intact() {
    Optional<StagedSnapshot> published = ledger().published();
    if (published.isEmpty()) {
      return published;
    }
    return ownFiles()
        .filter(
            files -> files.name().equals(published.get().fileList()) && files.hasAllFiles(place))
        .flatMap(files -> published);
  }

  /**
   * Refuses a table that holds anything but this job's copy of that source, unless the job adopts
   * it.
   */
  void requireOwn(Optional<TableVersion> current, Plan plan) {
    if (settings.adopt()) {
      return;
    }
    Optional<String> objection =
        current.isPresent()
            ? current
                .get()
                .whyNotOwn()
                .or(() -> whyNotOf(current.get(), plan))
                .or(this::whyNotThisJobs)
            : whyNotEmpty();
    if (objection.isPresent()) {
      throw ErrorCode.TARGET_NOT_EMPTY.error(
          "the Iceberg table " + place + " " + objection.get(),
          "Choose another folder. To replace its rows with the source's, add --adopt to sync,"
              + " or \"adopt: true\" to the job, for one run.");
    }
  }

  private static Optional<String> whyNotOf(TableVersion current, Plan plan) {
    FileList files = current.files().orElseThrow();
    if (!files.source().equals(sourceOf(plan))) {
      return Optional.of("was copied from another database, table or tenant");
    }
    boolean goesBack =
        files.asOf() != null
            && plan.asOf() != null
            && Instant.parse(plan.asOf()).isBefore(Instant.parse(files.asOf()));
    return goesBack
        ? Optional.of(
            "is as of "
                + files.asOf()
                + ", and the source shows an earlier instant, as a lagging standby does")
        : Optional.empty();
  }

  /** Two jobs would write it in turns, and one might show what the other masks. */
  private Optional<String> whyNotThisJobs() {
    return ledger()
        .owner()
        .filter(owner -> !owner.equals(settings.job()))
        .map(owner -> "belongs to the job \"" + owner + "\"");
  }

  private Optional<String> whyNotEmpty() {
    boolean hasMetadata =
        TablePlace.list(place.metadata()).stream()
            .anyMatch(name -> name.endsWith(MetadataVersions.ENDING));
    return hasMetadata
        ? Optional.of("is in no catalogue of this job, and its folder has a table's metadata")
        : Optional.empty();
  }

  /** Has the next pass write every file again if one of them was cut short or overwritten. */
  void forgetIfResized() throws IOException {
    Optional<FileList> files = ownFiles().filter(list -> list.hasAllFiles(place));
    if (files.isPresent() && !files.get().hasRightSizes(place)) {
      ledger().forgetPublished();
    }
  }

  static String sourceOf(Plan plan) {
    Scope scope = plan.definition();
    return Digests.id(scope.database(), scope.table(), scope.tenant(), scope.environment());
  }

  /** Does work that uses Iceberg's library, and gives its failures codes. */
  <T> T call(DurableFiles.Io<T> work) {
    return IcebergErrors.translating(place, catalog.secrets(), work);
  }

  void run(Work work) {
    var unused =
        call(
            () -> {
              work.run();
              return true;
            });
  }

  @Override
  public String toString() {
    return place.toString();
  }
}
