package io.pagekeel.internal.activities.engine.ledger;

import com.google.common.collect.Iterators;
import io.pagekeel.internal.workflows.Position;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/** Where a page is in its pass. Both numbers count from 0. */
public record PagePlace(int range, long page) {
  /** The pages that lie before these positions, in order. They are made as they are asked for. */
  public static Iterator<PagePlace> before(List<Position> ends) {
    return Iterators.concat(ends.stream().map(PagePlace::inRangeBefore).iterator());
  }

  private static Iterator<PagePlace> inRangeBefore(Position end) {
    return LongStream.range(0, end.page())
        .mapToObj(page -> new PagePlace(end.range(), page))
        .iterator();
  }

  @Override
  public String toString() {
    return "range " + (range + 1) + ", page " + (page + 1);
  }
}
