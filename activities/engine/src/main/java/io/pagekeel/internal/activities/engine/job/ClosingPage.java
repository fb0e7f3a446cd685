package io.pagekeel.internal.activities.engine.job;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.workflows.Position;
import java.util.Objects;
import java.util.Optional;

/** One page of a closing pass, and the page of the earlier pass in which it begins. */
record ClosingPage(OpenPass pass, Position at, OpenPass earlier, Receipt stored) {
  /** In a receipt: the number of the earlier pass's page in which the next page begins. */
  private static final String NEXT = "earlier_page";

  /** Empty unless it is a closing pass, and the earlier pass has such a page in the same form. */
  static Optional<ClosingPage> at(OpenPass pass, Position at) {
    Optional<OpenPass> earlier =
        pass.earlier().filter(found -> linesUp(found.plan(), pass.plan(), at.range()));
    if (earlier.isEmpty()) {
      return Optional.empty();
    }
    Optional<Long> number =
        at.page() == 0
            ? Optional.of(0L)
            : pass.receipt(at.range(), at.page() - 1)
                .map(Receipt::sourceState)
                .map(state -> state.path(NEXT).asLong());
    return number
        .flatMap(page -> earlier.get().receipt(at.range(), page))
        .map(stored -> new ClosingPage(pass, at, earlier.get(), stored));
  }

  private static boolean linesUp(Plan earlier, Plan closing, int range) {
    return earlier.snapshot() == null
        && earlier.scope().equals(closing.scope())
        && Objects.equals(earlier.parquet(), closing.parquet())
        && range < earlier.ranges().size()
        && Objects.equals(earlier.ranges().get(range).after(), closing.ranges().get(range).after());
  }

  /** Reads the page, with a receipt that says where the next one begins. */
  Source.Page read(Source source, int pageSize, int maxBytes) {
    Source.Page page = source.readAgain(pass, at, pageSize, maxBytes, stored);
    boolean reachesItsEnd =
        Objects.equals(page.receipt().next().lastKey(), stored.next().lastKey());
    long next = stored.page() + (reachesItsEnd ? 1 : 0);
    return new Source.Page(
        page.receipt().with(Json.MAPPER.createObjectNode().put(NEXT, next)), page.rows());
  }

  /** Whether the source has signed the stored rows again, in place of sending any. */
  static boolean isUnchanged(Source.Page page) {
    return !page.rows().hasRemaining() && page.receipt().evidence().itemsBytes() > 0;
  }
}
