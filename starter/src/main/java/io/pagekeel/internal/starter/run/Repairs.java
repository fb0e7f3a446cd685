package io.pagekeel.internal.starter.run;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.activities.engine.repair.RepairRequests;
import io.pagekeel.internal.activities.engine.repair.Repairer;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Takes a request for a repair from the asking to its end. The stored request says how far it has
 * come.
 */
public record Repairs(Config config) {

  /**
   * The request for a repair of the job's latest report, as it stands now, or the last request if a
   * later comparison has made that void.
   *
   * @param status the job's; empty if it is not known
   */
  public Optional<RepairRequest> beside(JobId job, Optional<JobStatus> status) {
    if (!config.jobs().repairsOnApproval(job)) {
      return Optional.empty();
    }
    String latestPass = status.map(JobStatus::pass).orElse(null);
    return requests()
        .latest(job)
        .map(request -> request.asOf(Instant.now(), latestPass))
        .filter(
            request ->
                request.state() == RepairRequest.State.VOID
                    || latestPass == null
                    || request.pass().equals(latestPass));
  }

  /**
   * Stores a request for lines of the job's report. Asking again for the same gives the same
   * request.
   *
   * @param keys null for every line
   */
  public RepairRequest ask(JobId job, String pass, @Nullable List<Key> keys, String askedBy) {
    RepairRequest fresh =
        RepairRequest.of(job, pass, keys, countLines(job, pass, keys), askedBy, Instant.now());
    return requests()
        .update(
            job,
            stored -> {
              RepairRequest last =
                  stored
                      .map(request -> request.asOf(Instant.now(), pass))
                      .filter(request -> request.pass().equals(pass))
                      .orElse(null);
              if (last == null
                  || last.state() == RepairRequest.State.DENIED
                  || last.state() == RepairRequest.State.VOID) {
                return fresh;
              }
              if (isForSameLines(last, keys)) {
                return last;
              }
              // A person may be looking at that one, and must not approve another in its place.
              throw ErrorCode.INVALID_ARGUMENT.error(
                  "another request for this report is " + last.state(),
                  last.isOpen()
                      ? "Wait until a person has denied it, or run the job again, which voids it."
                      : "Run the job again, and ask for lines of its new report.");
            });
  }

  private static boolean isForSameLines(RepairRequest request, @Nullable List<Key> keys) {
    if (request.keys() == null || keys == null) {
      return request.keys() == null && keys == null;
    }
    return Set.copyOf(request.keys()).equals(Set.copyOf(keys));
  }

  private long countLines(JobId job, String pass, @Nullable List<Key> keys) {
    refuseUnlessOnApproval(job);
    Set<Key> unfound = new LinkedHashSet<>(requireNonNullElse(keys, List.of()));
    AtomicLong lines = new AtomicLong();
    boolean isOfPass =
        ReportRows.beside(config.jobs().report(job, Optional.empty()).orElseThrow())
            .forEachOf(
                pass,
                some ->
                    lines.addAndGet(
                        some.stream()
                            .filter(line -> keys == null || unfound.remove(line.key()))
                            .count()));
    if (!isOfPass) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the job's latest report is not of the pass " + Json.write(pass),
          "Read the report again, and give its pass.");
    }
    if (!unfound.isEmpty()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the report has no line to repair with the key " + Json.write(unfound.iterator().next()),
          "Give keys exactly as its lines have them. A key that the target holds twice cannot be"
              + " repaired.");
    }
    if (lines.get() == 0) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the request has no line to repair",
          "Give the keys of some lines, or leave them out for all. A report without differences"
              + " needs no repair.");
    }
    return lines.get();
  }

  public void refuseUnlessOnApproval(JobId job) {
    if (!config.jobs().repairsOnApproval(job)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \"" + job.name() + "\" takes no requests for repairs",
          "Only a reconciliation with \"repair: approve\" does.");
    }
  }

  /**
   * Approves or denies the request that has this id, if it is still open. An approved one can be
   * denied only after an attempt to apply it has failed.
   */
  public RepairRequest decide(JobId job, String id, RepairRequest.State decision, String by) {
    RepairRequest decided =
        requests()
            .update(
                job,
                stored -> {
                  RepairRequest request =
                      stored
                          .map(found -> found.asOf(Instant.now(), null))
                          .filter(found -> found.id().equals(id) && found.isOpen())
                          .orElseThrow(
                              () ->
                                  ErrorCode.INVALID_ARGUMENT.error(
                                      "the request has just been decided or replaced",
                                      "See: pagekeel status " + job.forCommands()));
                  if (decision == RepairRequest.State.DENIED
                      && request.state() == RepairRequest.State.APPROVED
                      && request.error() == null) {
                    throw ErrorCode.INVALID_ARGUMENT.error(
                        "the request is approved, and may be being applied",
                        "To void it, run the job again.");
                  }
                  return request.decided(decision, by, Instant.now());
                });
    if (decision == RepairRequest.State.DENIED) {
      record(decided, /* onServer= */ false);
    }
    return decided;
  }

  /**
   * Applies the request if it is approved, and voids it if it is outdated. Empty if another has
   * taken its place. A failure that will not pass is kept with the request, which then waits for
   * another approval.
   */
  public Optional<RepairRequest> settle(SingleJob job, String id, boolean onServer) {
    Optional<RepairRequest> stored =
        requests().latest(job.id()).filter(request -> request.id().equals(id));
    if (stored.isEmpty() || !stored.get().isOpen()) {
      return stored;
    }
    RepairRequest next = advance(job, stored.get());
    if (!next.isOpen()) {
      record(next, onServer);
    }
    // A decision that was made meanwhile stands, unless the rows have been repaired.
    return Optional.of(
        requests()
            .update(
                job.id(),
                now -> {
                  RepairRequest present = now.orElse(next);
                  return present.equals(stored.get())
                          || (present.id().equals(id) && next.result() != null)
                      ? next
                      : present;
                }));
  }

  private RepairRequest advance(SingleJob job, RepairRequest request) {
    if (request.state() == RepairRequest.State.WAITING || request.error() != null) {
      return request.asOf(
          Instant.now(), job.ledger().head().flatMap(Repairs::latestPass).orElse(null));
    }
    try {
      if (!(job.consumer() instanceof Repairer repairer)
          || !config.jobs().repairsOnApproval(job.id())) {
        return request.voided();
      }
      return repairer.repair(job, request).map(request::applied).orElseGet(request::voided);
    } catch (PagekeelException e) {
      if (e.code().severity() == ErrorCode.Severity.TRANSIENT
          && Instant.now().isBefore(request.expiresAt())) {
        throw e;
      }
      return request.failing(JobError.of(e));
    }
  }

  private static Optional<String> latestPass(LedgerHead head) {
    return Optional.ofNullable(head.open())
        .or(() -> Optional.ofNullable(head.finished()).map(LedgerHead.Finished::pass));
  }

  private void record(RepairRequest ended, boolean onServer) {
    config.history().put(RunRecord.ofRepair(ended, onServer));
  }

  private RepairRequests requests() {
    return config.jobs().repairRequests();
  }
}
