package io.pagekeel.internal.activities.files.format;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.contract.Evidence;

/**
 * Decides which of one file's pages share a row group. A proof is checked by deciding that again,
 * so the numbers here never change.
 */
public final class RowGroupRule {
  /** Some readers, such as arrow-rs, refuse a file with more. */
  public static final int MAX_ROW_GROUPS = Short.MAX_VALUE;

  private static final int SHARED_BYTES = 8 << 20;
  private static final int SHARED_PAGES = 1000;

  private final boolean shares;
  private int rowGroups;

  /** Of the shared row group that can still grow. Both are 0 if there is none. */
  private int pages;

  private long bytes;

  /** Where a page goes. */
  public enum Placing {
    /** It has no bytes, and belongs to no row group. */
    NOWHERE,
    /** It lies in the file as it is. */
    ALONE,
    BEGINS_SHARED,
    JOINS_SHARED
  }

  /** Unless it {@code shares}, each page lies alone. */
  public RowGroupRule(boolean shares) {
    this.shares = shares;
  }

  /**
   * Whether the small pages of a pass are to share row groups. They do if they are an API's
   * replies, which nobody signs and whose size the job cannot choose, or if they are too many for
   * one file.
   */
  public static boolean sharesIn(OpenPass pass, long pages) {
    boolean isSigned = !pass.stored().statement().signature().isEmpty();
    return pass.plan().parquet() != null && (!isSigned || pages > MAX_ROW_GROUPS);
  }

  /** Where the next page would go. */
  private Placing placing(Evidence page) {
    if (!shares) {
      return Placing.ALONE;
    }
    if (!isRowGroup(page)) {
      return page.itemsBytes() == 0 ? Placing.NOWHERE : Placing.ALONE;
    }
    if (weight(page) > SHARED_BYTES / 2) {
      return Placing.ALONE;
    }

    boolean hasRoom = pages > 0 && pages < SHARED_PAGES && bytes + weight(page) <= SHARED_BYTES;
    return hasRoom ? Placing.JOINS_SHARED : Placing.BEGINS_SHARED;
  }

  /** Whether the next page would give the file too many row groups. */
  public boolean isFullFor(Evidence page) {
    return rowGroups == MAX_ROW_GROUPS && isRowGroup(page) && placing(page) != Placing.JOINS_SHARED;
  }

  /** Takes the file's next page. */
  public Placing place(Evidence page) {
    Placing placing = placing(page);
    if (placing == Placing.ALONE || placing == Placing.BEGINS_SHARED) {
      rowGroups += isRowGroup(page) ? 1 : 0;
      pages = 0;
      bytes = 0;
    }
    if (placing == Placing.BEGINS_SHARED || placing == Placing.JOINS_SHARED) {
      pages++;
      bytes += weight(page);
    }
    return placing;
  }

  private static boolean isRowGroup(Evidence page) {
    return page.rowGroup() != null && !page.rowGroup().metadata().isEmpty();
  }

  private static long weight(Evidence page) {
    return page.itemsBytes() + FileFooter.growthBy(page);
  }
}
