package io.pagekeel.internal.activities.files.ledger;

import com.fasterxml.jackson.core.JsonParser;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Blob;
import io.pagekeel.internal.storage.DurableFiles;
import io.pagekeel.internal.storage.Store;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/** A store whose objects begin with a ledger's record, and whose failures are coded errors. */
record RecordStore(Store store) {

  /** A record, and the version by which it can be replaced. */
  record Versioned<T>(T record, String version) {}

  private interface Reader<T> {
    T read(Blob blob) throws IOException;
  }

  interface Work {
    void run() throws IOException;
  }

  <T> Optional<T> read(String key, Class<T> type) {
    return reading(key, blob -> parse(key, blob, type));
  }

  <T> Optional<Versioned<T>> readVersioned(String key, Class<T> type) {
    return reading(
        key,
        blob -> {
          String version = blob.version();
          return new Versioned<>(parse(key, blob, type), version);
        });
  }

  private <T> Optional<T> reading(String key, Reader<T> reader) {
    try {
      Optional<Blob> found = store.get(key);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      try (Blob blob = found.get()) {
        return Optional.of(reader.read(blob));
      }
    } catch (IOException e) {
      throw PagekeelException.storage(name(key), e);
    }
  }

  private <T> T parse(String key, Blob blob, Class<T> type) throws IOException {
    try (JsonParser parser = Json.MAPPER.createParser(blob.read(0))) {
      return LedgerRecords.parse(name(key), parser, type);
    }
  }

  <T> T call(DurableFiles.Io<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw PagekeelException.storage(store, e);
    }
  }

  void run(Work work) {
    try {
      work.run();
    } catch (IOException e) {
      throw PagekeelException.storage(store, e);
    }
  }

  /**
   * Writes among the records of a pass, and fails if that pass is closed. A store takes any write,
   * so this looks for the pass's plan afterwards, and takes the write back if the plan is gone.
   */
  boolean writeInPass(PassKeys pass, DurableFiles.Io<Boolean> write) {
    try {
      boolean written = write.run();
      if (!store.exists(pass.plan())) {
        store.deleteDirectory(pass.directory());
        throw LedgerRecords.closed();
      }
      return written;
    } catch (NoSuchFileException e) {
      // Another run has aborted the write, or deleted the pass in the middle of it.
      throw LedgerRecords.closed().causedBy(e);
    } catch (IOException e) {
      throw PagekeelException.storage(name(pass.directory()), e);
    }
  }

  /** Like {@link #writeInPass}, for a write that has no result. */
  void runInPass(PassKeys pass, Work write) {
    writeInPass(
        pass,
        () -> {
          write.run();
          return true;
        });
  }

  String name(String key) {
    return store + "/" + key;
  }
}
