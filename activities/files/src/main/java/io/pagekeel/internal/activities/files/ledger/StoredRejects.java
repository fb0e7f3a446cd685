package io.pagekeel.internal.activities.files.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Store;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that an outbox has set aside, each as one object. They outlive their pass. */
public final class StoredRejects {
  private static final String DIRECTORY = "rejects";

  private final RecordStore records;
  private final Store store;

  /**
   * One row.
   *
   * @param pass the last one that offered it
   * @param id by which its receiver knows it
   * @param row its JSON
   * @param reason what a webhook answered, which may quote the row
   * @param retriedIn the pass that has read {@code row} anew, and may have sent it
   */
  public record Reject(
      int version,
      String pass,
      String id,
      Key key,
      String row,
      String cause,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String reason,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String retriedIn) {
    public Reject retried(String inPass, String currentRow) {
      return new Reject(version, pass, id, key, currentRow, cause, reason, inPass);
    }
  }

  StoredRejects(RecordStore records) {
    this.records = records;
    this.store = records.store();
  }

  /** Takes the place of any earlier one with its id. */
  public void put(Reject reject) {
    records.run(() -> store.put(key(reject.id()), Content.json(reject)));
  }

  public boolean has(String id) {
    return records.call(() -> store.exists(key(id)));
  }

  public void release(String id) {
    records.run(() -> store.delete(key(id)));
  }

  public void forEach(Consumer<Reject> reader) {
    for (String key : records.call(() -> store.list(DIRECTORY))) {
      records.read(key, Reject.class).ifPresent(reader);
    }
  }

  public long count() {
    return records.call(() -> store.list(DIRECTORY).size());
  }

  /** How many rows a pass has set aside. */
  public long countOf(String pass) {
    return records.call(() -> store.counter(new PassKeys(pass).rejected()));
  }

  public void raiseCountOf(String pass, long rows) {
    PassKeys keys = new PassKeys(pass);
    records.runInPass(keys, () -> store.raise(keys.rejected(), rows));
  }

  private static String key(String id) {
    return DIRECTORY + "/" + Digests.id(id) + ".json";
  }
}
