package io.pagekeel.internal.activities.files.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.files.ledger.StoreLedger;
import io.pagekeel.internal.activities.files.ledger.StoredPages;
import io.pagekeel.internal.contract.Cancellation;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.workflows.Position;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * Stores each page, then delivers it, at least once. Beside a page lies a counter of its deliveries
 * that are done, which racing attempts can only raise.
 */
public final class OutboxSink implements Sink {
  private final StoreLedger ledger;
  private final Courier courier;
  private final DeliveryUnit per;
  private final RejectPolicy rejects;
  private final SendRate rate;

  public OutboxSink(StoreLedger ledger, Courier courier, DeliveryUnit per, RejectPolicy rejects) {
    this(ledger, courier, per, rejects, SendRate.UNLIMITED);
  }

  public OutboxSink(
      StoreLedger ledger, Courier courier, DeliveryUnit per, RejectPolicy rejects, SendRate rate) {
    this.rate = rate;
    this.rejects = rejects;
    this.ledger = ledger;
    this.courier = courier;
    this.per = per;
  }

  @Override
  public Traits traits() {
    return new Traits(PageFormat.of(RowFormat.JSONL), ReadMode.BY_KEY, Discarding.LEAVES_ROWS);
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  @Override
  public void check() {
    courier.check();
  }

  @Override
  public void checkFit(Scope scope) {
    courier.forRows(scope.layout());
  }

  @Override
  public Target prepare(Scope scope) {
    checkFit(scope);
    ledger.checkStore();
    return new Target(identity(), false, List.of());
  }

  private String identity() {
    return courier.identity() + (per == DeliveryUnit.ROW ? "/row" : "/page");
  }

  @Override
  public Optional<String> discarding(OpenPass pass) {
    long delivered = 0;
    for (Position end : pass.ends()) {
      long waiting =
          undelivered(pass, end).map(page -> page.evidence().count() - sent(pass, page)).orElse(0L);
      delivered += end.totals().rows() - waiting;
    }
    if (delivered == 0) {
      return Optional.empty();
    }
    return Optional.of(
        delivered
            + " rows of the discarded pass were delivered, and will be sent again with new keys");
  }

  /** Where each range goes on. That is before any page that is stored and not yet delivered. */
  @Override
  public List<Position> positions(OpenPass pass, int pageSize) {
    return pass.positions(pageSize).stream()
        .map(end -> undelivered(pass, end).isPresent() ? before(pass, end) : end)
        .toList();
  }

  private static Position before(OpenPass pass, Position end) {
    return pass.receipt(end.range(), end.page() - 2)
        .map(Receipt::next)
        .orElse(Position.start(end.range()));
  }

  /**
   * The range's page that is stored and not delivered. Only its last can be, because no page is
   * stored before the one before it is delivered.
   */
  private Optional<Receipt> undelivered(OpenPass pass, Position end) {
    return pass.receipt(end.range(), end.page() - 1)
        .filter(last -> sent(pass, last) < deliveries(last));
  }

  @Override
  public Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows) {
    return ledger.pages(pass.id()).commit(mine, Content.of(rows));
  }

  @Override
  public void deliver(OpenPass pass, Receipt page) {
    long sentBefore = sent(pass, page);
    if (sentBefore >= deliveries(page)) {
      return;
    }
    pass.requireTarget(identity());
    try {
      deliverRest(pass, page);
    } catch (PagekeelException e) {
      throw sent(pass, page) > sentBefore ? e.afterProgress() : e;
    }
  }

  private void deliverRest(OpenPass pass, Receipt page) {
    StoredPages pages = ledger.pages(pass.id());
    List<String> rows = storedRows(pages, page);
    long deliveries = deliveries(page);
    Courier paced = courierOfStep(pass);
    long sent = pages.sent(page);
    while (sent < deliveries) {
      pages.requireOpen();
      if (per == DeliveryUnit.ROW) {
        sendRow(rowDelivery(pass, paced), page, rows, (int) sent);
      } else {
        sendPage(paced, pass, page, rows);
      }
      // Durable before the next one goes, so that a crash repeats one delivery at most.
      pages.recordSent(page, sent + 1);
      sent = pages.sent(page);
    }
  }

  private static void sendRow(RowDelivery delivery, Receipt page, List<String> rows, int index) {
    delivery.send(rows.get(index), page.range() + "-" + page.page() + "-" + index);
  }

  private Courier courierOfStep(OpenPass pass) {
    return rate.pacing(courier.forRows(pass.layout()), per, pass.plan().ranges().size());
  }

  private RowDelivery rowDelivery(OpenPass pass, Courier paced) {
    return new RowDelivery(pass, paced, ledger.rejects(), rejects);
  }

  private static void sendPage(Courier paced, OpenPass pass, Receipt page, List<String> rows) {
    Cancellation.check();
    Scope source = pass.plan().definition();
    // A report never changes, so the same lines of it keep their key in every pass.
    String key =
        source.isOfReport()
            ? Digests.id(source.table(), paced.identity(), page.evidence().itemsSha256())
            : pass.plan().requestKey(page.range(), page.page());
    paced.deliver(key, null, "{\"items\":[" + String.join(",", rows) + "]}");
  }

  private List<String> storedRows(StoredPages pages, Receipt page) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      pages.read(
          page.range(),
          page.page(),
          (receipt, blob, rows) -> blob.read(rows.at()).transferTo(bytes));
    } catch (IOException e) {
      throw PagekeelException.storage(ledger, e);
    }
    if (!Digests.sha256Hex(ByteBuffer.wrap(bytes.toByteArray()))
        .equals(page.evidence().itemsSha256())) {
      throw LedgerRecords.damaged("a page in " + ledger + " is not as it was stored");
    }
    return bytes.toString(UTF_8).lines().toList();
  }

  @Override
  public void finish(OpenPass pass, SignatureVerifier trust) {
    pass.verify(trust);
    for (Position end : pass.ends()) {
      undelivered(pass, end).ifPresent(last -> deliver(pass, last));
    }
    if (per == DeliveryUnit.ROW) {
      pass.requireTarget(identity());
      rowDelivery(pass, courierOfStep(pass)).retryEarlier();
    } else {
      // Any rejects are from when the job had "per: row". This pass has delivered those rows.
      ledger.rejects().forEach(reject -> ledger.rejects().release(reject.id()));
    }
    ledger.finish(pass.finished(pass.totals(), null).rejecting(ledger.rejects().count()));
  }

  private long deliveries(Receipt page) {
    int rows = page.evidence().count();
    return per == DeliveryUnit.ROW ? rows : Math.min(1, rows);
  }

  private long sent(OpenPass pass, Receipt page) {
    return ledger.pages(pass.id()).sent(page);
  }

  @Override
  public String toString() {
    return courier.toString();
  }
}
