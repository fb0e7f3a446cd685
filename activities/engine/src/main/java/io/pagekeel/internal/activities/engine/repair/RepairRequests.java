package io.pagekeel.internal.activities.engine.repair;

import io.pagekeel.internal.activities.engine.location.JsonFileStore;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.JobId;
import java.util.Optional;
import java.util.function.Function;

/**
 * The latest {@link RepairRequest} of each run, with a file for each. Every process that sees them
 * goes by these, and not by Temporal's history.
 */
public record RepairRequests(Location folder) {

  public Optional<RepairRequest> latest(JobId job) {
    return files().read(nameOf(job), RepairRequest.class);
  }

  /**
   * Stores what {@code change} makes of the latest, and returns that. If another process comes
   * between, {@code change} is asked again.
   */
  public RepairRequest update(JobId job, Function<Optional<RepairRequest>, RepairRequest> change) {
    while (true) {
      Optional<JsonFileStore.Found<RepairRequest>> found =
          files().find(nameOf(job), RepairRequest.class);
      RepairRequest next = change.apply(found.map(JsonFileStore.Found::value));
      boolean isStored =
          found.isEmpty()
              ? create(job, next)
              : next.equals(found.get().value()) || files().replace(nameOf(job), found.get(), next);
      if (isStored) {
        return next;
      }
    }
  }

  private boolean create(JobId job, RepairRequest request) {
    if (files().create(nameOf(job), request)) {
      return true;
    }
    if (latest(job).isEmpty()) {
      throw ErrorCode.LEDGER_DAMAGED.error(
          folder.resolve(nameOf(job)) + " is no request for a repair that this release can read",
          "Delete that file, and ask again.");
    }
    return false;
  }

  public void forget(JobId job) {
    files().delete(nameOf(job));
  }

  private JsonFileStore files() {
    return new JsonFileStore(folder, RepairRequest.VERSION);
  }

  private static String nameOf(JobId job) {
    return Digests.id(job.text()) + ".json";
  }
}
