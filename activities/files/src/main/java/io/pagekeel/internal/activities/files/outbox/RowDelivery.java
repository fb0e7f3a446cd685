package io.pagekeel.internal.activities.files.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Striped;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.activities.files.ledger.StoredRejects;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.web.ExactJson;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Delivers single rows of a pass, and sets aside those that the receiver refuses, if the job allows
 * that.
 */
record RowDelivery(OpenPass pass, Courier courier, StoredRejects stored, RejectPolicy rejects) {
  /** A pass's lanes in this process take turns at counting its rejects. */
  private static final Striped<Lock> COUNTING = Striped.lock(64);

  /** Delivers one row. {@code idOfPlace} is its id if it has no key. */
  void send(String row, String idOfPlace) {
    Cancellation.check();
    List<JsonNode> key = key(row);
    String id = id(key).orElse(idOfPlace);
    try {
      courier.deliver(idempotencyKey(id), id, row);
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.ROW_REJECTED || !rejects.allowed()) {
        throw e;
      }
      setAside(
          new StoredRejects.Reject(
              LedgerRecords.VERSION,
              pass.id(),
              id,
              asText(key),
              row,
              e.getMessage(),
              e.reason(),
              null));
      return;
    }
    if (stored.has(id)) {
      requireOpen();
      stored.release(id);
    }
  }

  /** A later pass may have set aside a newer version of a row, which must stay. */
  private void requireOpen() {
    pass.ledger().head().orElseThrow(LedgerRecords::closed).requireOpen(pass.id());
  }

  /** A report never changes, so each of its lines keeps its key in every pass that reads it. */
  private String idempotencyKey(String id) {
    Scope source = pass.plan().definition();
    return source.isOfReport()
        ? Digests.id(source.table(), courier.identity(), id)
        : Digests.id(pass.id(), id);
  }

  /** A single key's text, or a JSON array of several. */
  private static Optional<String> id(List<JsonNode> key) {
    if (key.isEmpty()) {
      return Optional.empty();
    }
    return Optional.ofNullable(key.size() == 1 ? ExactJson.text(key.get(0)) : Json.write(key));
  }

  private void setAside(StoredRejects.Reject reject) {
    Lock counting = COUNTING.get(pass.id());
    counting.lock();
    try {
      long before = stored.countOf(pass.id());
      if (before >= rejects.max()) {
        throw rejects.tooMany(reject.cause());
      }
      requireOpen();
      stored.put(reject);
      stored.raiseCountOf(pass.id(), before + 1);
    } finally {
      counting.unlock();
    }
  }

  /** Offers the rows again that earlier passes set aside, and that this one has not met. */
  void retryEarlier() {
    stored.forEach(
        reject -> {
          if (reject.pass().equals(pass.id())) {
            return;
          }
          Optional<String> row = current(reject);
          if (row.isPresent()) {
            // Stored first, so that a repeat has these bytes whatever the source holds by then.
            stored.put(reject.retried(pass.id(), row.get()));
            send(row.get(), reject.id());
          } else {
            stored.release(reject.id());
          }
        });
  }

  private Optional<String> current(StoredRejects.Reject reject) {

    Optional<RowLookup> source = rejects.lookup(pass);
    if (source.isEmpty() || pass.id().equals(reject.retriedIn())) {
      return Optional.of(reject.row());
    }
    // A pass over every row would have met it, if the source still had it.
    if (!pass.buildsOnWatermark()) {
      return Optional.empty();
    }
    List<String> found = new ArrayList<>();
    source
        .get()
        .read(
            List.of(reject.key()),
            RowFormat.JSONL,
            rows -> found.addAll(UTF_8.decode(rows).toString().lines().toList()));
    return found.stream().findFirst();
  }

  /** Empty if the row does not show its key. */
  private List<JsonNode> key(String row) {
    TableLayout layout = pass.layout();
    JsonNode json = ExactJson.read(row.getBytes(UTF_8)).orElseThrow();
    boolean keyIsPointer = layout.columns().isEmpty();
    List<JsonNode> key =
        layout.key().stream().map(name -> keyIsPointer ? json.at(name) : json.path(name)).toList();
    return key.stream().anyMatch(JsonNode::isMissingNode) ? List.of() : key;
  }

  /** The key as PostgreSQL reads it. JSON has bytes in base64. */
  private Key asText(List<JsonNode> key) {
    TableLayout layout = pass.layout();
    List<@Nullable String> texts = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      String name = layout.key().get(i);
      String text = ExactJson.text(key.get(i));
      boolean bytes =
          layout.columns().stream()
              .anyMatch(column -> column.name().equals(name) && column.plainType().equals("bytea"));
      texts.add(
          bytes && text != null
              ? "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(text))
              : text);
    }
    return new Key(texts);
  }
}
