package io.pagekeel.internal.activities.files.ledger;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.RejectedRow;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.activities.engine.ledger.StoredPlan;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A ledger in a {@link Store}. Its head says which pass is open, and changes only from the version
 * that was read. Each pass has a directory, which is deleted when the pass is closed.
 */
public final class StoreLedger implements Ledger {
  private static final String HEAD = "ledger.json";

  private final Location folder;
  private final Store store;
  private final RecordStore records;
  private final RunnerLock runnerLock;
  private final Optional<String> configuredPath;
  private final boolean keepsFinishedPass;

  private StoreLedger(
      Location folder,
      RunnerLock runnerLock,
      Optional<String> configuredPath,
      boolean keepsFinishedPass) {
    this.keepsFinishedPass = keepsFinishedPass;
    this.folder = folder;
    this.store = folder.store();
    this.records = new RecordStore(store);
    this.runnerLock = runnerLock;
    this.configuredPath = configuredPath;
  }

  /**
   * Touches nothing there.
   *
   * @param configuredPath the same on every worker, wherever a folder is mounted
   * @param home where the runner's lock lies if the ledger is in a bucket
   */
  public static StoreLedger at(Location folder, String configuredPath, Path home) {
    if (folder instanceof Location.OnDisk disk) {
      return new StoreLedger(
          disk,
          new RunnerLock(disk.path().resolve("runner.lock")),
          Optional.of(configuredPath),
          /* keepsFinishedPass= */ false);
    }
    Path lock = home.resolve("runners").resolve(Digests.id(folder.toString()) + ".lock");
    return new StoreLedger(
        folder, new RunnerLock(lock), Optional.empty(), /* keepsFinishedPass= */ false);
  }

  /** This ledger, which keeps the plan and the receipts of its last complete pass too. */
  public StoreLedger keepingFinishedPass() {
    return new StoreLedger(folder, runnerLock, configuredPath, /* keepsFinishedPass= */ true);
  }

  /** Refuses a store on which two attempts could both win. */
  public void checkStore() {
    store.check();
  }

  /** The pages of a pass, with their rows. */
  public StoredPages pages(String pass) {
    return new StoredPages(records, new PassKeys(pass));
  }

  public StoredRejects rejects() {
    return new StoredRejects(records);
  }

  @Override
  public void forEachRejected(Consumer<RejectedRow> reader) {
    rejects()
        .forEach(
            reject ->
                reader.accept(
                    new RejectedRow(null, reject.key(), reject.cause(), reject.reason())));
  }

  @Override
  public Optional<LedgerHead> head() {
    return records.read(HEAD, LedgerHead.class);
  }

  @Override
  public LedgerHead headOrCreate() {
    Optional<LedgerHead> head = head();
    if (head.isPresent()) {
      return head.get();
    }
    records.run(() -> store.create(HEAD, Content.json(LedgerHead.empty())));
    return head().orElseThrow();
  }

  @Override
  public void open(LedgerHead seen, LedgerHead next, @Nullable StoredPlan fresh) {
    RecordStore.Versioned<LedgerHead> current = versionedHead();
    if (!current.record().equals(seen)) {
      return;
    }
    PassKeys pass = new PassKeys(requireNonNull(next.open()));
    if (fresh == null) {
      if (seen.publishing() == null) {
        // Frees the room of what a killed run was writing.
        records.run(() -> store.abortWrites(pass.directory()));
      }
      replaceHead(current, next);
      return;
    }
    records.writeInPass(pass, () -> store.create(pass.plan(), Content.json(fresh)));
    if (fresh.plan().asOf() != null) {
      records.writeInPass(pass, () -> store.create(pass.oneInstant(), out -> {}));
    }

    // A write whose reply was lost may have won, and been built on since.
    if (!replaceHead(current, next) && !pass.pass().equals(versionedHead().record().open())) {
      forget(pass.pass());
    }
  }

  /** Closes the open pass as complete, and refuses any other. */
  public void finish(LedgerHead.Finished pass) {
    update(head -> head.finishing(pass));
  }

  /** Changes the head from whatever it is now, and returns what it has become. */
  public LedgerHead update(UnaryOperator<LedgerHead> change) {
    while (true) {
      RecordStore.Versioned<LedgerHead> current = versionedHead();
      LedgerHead next = change.apply(current.record());
      if (next.equals(current.record()) || replaceHead(current, next)) {
        return next;
      }
    }
  }

  @Override
  public void forget(String pass) {
    if (!keepsFinishedPass || head().filter(head -> keeps(head, pass)).isEmpty()) {
      delete(pass);
    }
  }

  private boolean keeps(LedgerHead head, String pass) {
    return keepsFinishedPass && head.finishedAs(pass).isPresent();
  }

  /**
   * Deletes the plan first. A writer that comes late finds no plan, and then deletes what it wrote.
   */
  private void delete(String pass) {
    PassKeys keys = new PassKeys(pass);
    records.run(
        () -> {
          store.delete(keys.plan());
          store.deleteDirectory(keys.directory());
        });
  }

  @Override
  public void erase() {
    records.run(
        () -> {
          for (String directory : store.directories(PassKeys.PREFIX)) {
            delete(directory.substring(PassKeys.PREFIX.length()));
          }
          folder.folder().store().deleteDirectory(folder.name());
        });
  }

  private RecordStore.Versioned<LedgerHead> versionedHead() {
    return records.readVersioned(HEAD, LedgerHead.class).orElseThrow(LedgerRecords::closed);
  }

  /**
   * Replaces the head, and then deletes the passes that are not open, but for one that a closing
   * pass builds on. Returns false if the head had changed.
   */
  private boolean replaceHead(RecordStore.Versioned<LedgerHead> current, LedgerHead next) {
    return records.call(
        () -> {
          // Listed first, so that a pass that is being opened from the next head is not among them.
          List<String> passes = store.directories(PassKeys.PREFIX);
          if (!store.replace(HEAD, current.version(), Content.json(next))) {
            return false;
          }
          List<String> closed =
              passes.stream()
                  .map(directory -> directory.substring(PassKeys.PREFIX.length()))
                  .filter(pass -> !pass.equals(next.open()) && !keeps(next, pass))
                  .toList();
          String earlier =
              closed.isEmpty() || next.open() == null
                  ? null
                  : plan(next.open()).map(StoredPlan::earlier).orElse(null);
          closed.stream().filter(pass -> !pass.equals(earlier)).forEach(this::delete);
          return true;
        });
  }

  @Override
  public Optional<StoredPlan> plan(String pass) {
    return records.read(new PassKeys(pass).plan(), StoredPlan.class);
  }

  @Override
  public void amend(String pass, StoredPlan plan) {
    PassKeys keys = new PassKeys(pass);
    boolean replaced = false;
    while (!replaced) {
      String version =
          records
              .readVersioned(keys.plan(), StoredPlan.class)
              .orElseThrow(LedgerRecords::closed)
              .version();
      replaced =
          records.writeInPass(keys, () -> store.replace(keys.plan(), version, Content.json(plan)));
    }
  }

  @Override
  public Optional<Receipt> receipt(String pass, int range, long page) {
    return pages(pass).receipt(range, page);
  }

  @Override
  public Optional<Receipt> last(String pass, int range) {
    return pages(pass).last(range);
  }

  @Override
  public int readsAtOnce() {
    return store.readsAtOnce();
  }

  @Override
  public boolean vouchesForInstant(String pass) {
    return records.call(() -> store.exists(new PassKeys(pass).oneInstant()));
  }

  @Override
  public void stopVouchingForInstant(String pass) {
    records.run(() -> store.delete(new PassKeys(pass).oneInstant()));
  }

  @Override
  public boolean claim(String pass, String name) {
    PassKeys keys = new PassKeys(pass);
    return records.writeInPass(keys, () -> store.create(keys.claim(name), out -> {}));
  }

  @Override
  public void unclaim(String pass, String name) {
    records.run(() -> store.delete(new PassKeys(pass).claim(name)));
  }

  @Override
  public <T> Optional<T> record(String kind, Class<T> type) {
    return records.read(kind + ".json", type);
  }

  @Override
  public void setRecord(String kind, @Nullable Object record) {
    String key = kind + ".json";
    if (record == null) {
      records.run(() -> store.delete(key));
    } else if (records.call(() -> store.exists(HEAD))) {
      records.run(() -> store.put(key, Content.json(record)));
    }
  }

  @Override
  public <T> boolean replaceRecord(String kind, Class<T> type, Optional<T> seen, T record) {
    String key = kind + ".json";
    if (seen.isEmpty()) {
      return records.call(() -> store.create(key, Content.json(record)));
    }
    return records
        .readVersioned(key, type)
        .filter(stored -> stored.record().equals(seen.get()))
        .map(
            stored ->
                records.call(() -> store.replace(key, stored.version(), Content.json(record))))
        .orElse(false);
  }

  @Override
  public RunnerLock runnerLock() {
    return runnerLock;
  }

  @Override
  public Optional<String> configuredPath() {
    return configuredPath;
  }

  @Override
  public boolean mayGoBack() {
    return false;
  }

  @Override
  public String toString() {
    return store.toString();
  }
}
