package io.pagekeel.internal.starter.jobtools;

import com.google.common.cache.CacheBuilder;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.GroupManifest;
import io.pagekeel.internal.activities.files.proof.Manifest;
import io.pagekeel.internal.activities.files.proof.StoredExport;
import io.pagekeel.internal.activities.files.proof.StoredGroup;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.endpoint.tools.RequestContext;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.TableStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Hands over the files of a completed export. */
final class Outputs {
  private static final int REMEMBERED_DIGESTS = 10_000;

  private final FileLinks links;

  /** By file and edition. */
  private final Map<List<String>, String> digests =
      CacheBuilder.newBuilder()
          .maximumSize(REMEMBERED_DIGESTS)
          .<List<String>, String>build()
          .asMap();

  /**
   * Whose output is asked for, and by whom.
   *
   * @param readable the columns that the caller may read
   */
  record Request(JobId run, RowOwner owner, Predicate<String> readable, RequestContext context) {}

  record File(String name, long bytes, String sha256, String url, String proofUrl) {}

  record Listing(List<File> files, String expiresAt) {}

  Outputs(FileLinks links) {
    this.links = links;
  }

  Listing list(Request request, Optional<JobStatus> latest) {
    JobStatus status =
        latest
            .filter(found -> found.state() == JobState.COMPLETED)
            .orElseThrow(
                () ->
                    ErrorCode.INVALID_ARGUMENT.error(
                        "job \""
                            + request.run().name()
                            + "\" "
                            + latest.map(found -> "is " + found.state()).orElse("has not run")
                            + ", so it has no output to hand over",
                        "Ask again when it is completed. start_job with wait_seconds starts or"
                            + " joins it, and waits."));
    Instant expiresAt = links.expiry();
    List<File> files = new ArrayList<>();
    for (String published : published(status)) {
      Location file = Location.parse(published, Path.of(""));
      try {
        for (StoredExport export : exportsOf(file)) {
          files.addAll(filesOf(export, status, request, expiresAt));
        }
      } catch (IOException e) {
        throw PagekeelException.storage(file, e);
      }
    }
    return new Listing(files, expiresAt.toString());
  }

  /** The result of one date names the manifest of its group. */
  private static List<StoredExport> exportsOf(Location published) {
    return GroupManifest.isAt(published) && published.exists()
        ? new StoredGroup(published).exports()
        : List.of(new StoredExport(published));
  }

  /** An incremental pass that found no change has published nothing. */
  private static List<String> published(JobStatus status) {
    Stream<PassResult> results =
        status.tables() == null
            ? Stream.ofNullable(status.last())
            : status.tables().stream().map(TableStatus::result).filter(Objects::nonNull);
    List<String> files = results.map(PassResult::file).filter(Objects::nonNull).toList();
    if (files.isEmpty() && (status.totals().rows() > 0 || status.differences().isPresent())) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "this job has written no file",
          "Use job_status, or read_job_report for a reconciliation.");
    }
    return files;
  }

  private List<File> filesOf(
      StoredExport export, JobStatus status, Request request, Instant expiresAt)
      throws IOException {
    Location main = export.file();
    Location proof = export.proof();
    if (!main.exists() || !proof.exists()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the job's file is gone, or the endpoint cannot see it",
          "Start the job again. If it lasts, the endpoint needs the workers' storage.");
    }
    // A proof is published before its file. So if the proof is still this run's after the files'
    // editions are read, those files are this run's too.
    Map<Location, String> editions = new LinkedHashMap<>();
    editions.put(main, main.edition());
    Optional<Manifest> manifest =
        main.name().equals(Manifest.NAME) ? Manifest.read(main) : Optional.empty();
    for (Manifest.Part part : manifest.map(Manifest::files).orElse(List.of())) {
      Location file = main.folder().resolve(part.name());
      editions.put(file, file.edition());
    }
    String proofEdition = proof.edition();
    requireOwn(export.claimedPlan(), status, request);

    String job = request.run().name();
    String proofUrl = links.issue(request.context(), job, proof, proofEdition, expiresAt);
    List<File> files = new ArrayList<>();
    for (Map.Entry<Location, String> edition : editions.entrySet()) {
      Location file = edition.getKey();
      String url = links.issue(request.context(), job, file, edition.getValue(), expiresAt);
      try (Blob blob = file.open()) {
        files.add(
            new File(file.name(), blob.size(), sha256(file, edition.getValue()), url, proofUrl));
      }
    }
    return files;
  }

  private static void requireOwn(Plan plan, JobStatus status, Request request) {
    Scope scope = plan.definition();
    // A group's status does not have the passes of its tables.
    boolean samePass = status.tables() != null || plan.pass().equals(status.pass());
    if (!samePass || !new RowOwner(scope.tenant(), scope.environment()).equals(request.owner())) {
      throw ErrorCode.SNAPSHOT_LOST.error(
          "another run has replaced the job's file", "Start the job again.");
    }
    if (!scope.columnNames().stream().allMatch(request.readable())) {
      throw notReadable(request.run());
    }
  }

  static PagekeelException notReadable(JobId run) {
    return ErrorCode.INVALID_ARGUMENT.error(
        "job \""
            + run.name()
            + "\" reads rows or columns that this client may not read, so its output is not handed"
            + " over",
        "Ask the operator for a job with \"client: caller\", on a dataset that you may read.");
  }

  private String sha256(Location file, String edition) {
    return digests.computeIfAbsent(List.of(file.toString(), edition), unused -> file.sha256());
  }
}
